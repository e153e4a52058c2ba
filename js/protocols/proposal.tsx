/** Propose a protocol, and compare it with a published one. */
import { Check, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { ColumnMenu, NeedsCalls, NeedsLineage, SampleMenu, useSample } from "../histories/menus";
import { useAct, usePart } from "../kernel";
import { Button, Empty, PathForm, Select, TextField } from "../ui/controls";
import { StepEditor } from "./editor";

export function Propose() {
  const { calls, lineages } = usePart("tracing");
  const { report, shown } = usePart("protocol");
  const act = useAct();
  return (
    <>
      {calls && lineages.length ? <ProposeForm /> : !report && (calls ? <NeedsLineage /> : <NeedsCalls />)}
      {report && (
        <>
          <Report result={report}>
            <ProtocolMenu />
          </Report>
          <StepEditor key={shown} />
          <PathForm
            label="File for the protocol: xlsx or csv"
            initial="protocol.xlsx"
            button="Export protocol"
            onSubmit={(path) => act("export_protocol", { path })}
          />
        </>
      )}
    </>
  );
}

function ProposeForm() {
  const { lineages, current, columns, forms } = usePart("tracing");
  const act = useAct();
  const { form, change, field } = useForm({
    lineage: current ?? lineages[0].value,
    by: columns.find((name) => name === forms.propose?.by) ?? "",
    sample: useSample(forms.propose?.sample),
  });
  return (
    <Check
      question="Which signals, step by step, might take stem cells along a lineage?"
      button="Propose protocol"
      job="propose"
      onRun={() => act("propose", { form })}
      beside={
        <>
          <Select label="Lineage" options={lineages} {...field("lineage")} />
          <ColumnMenu
            label="One step for each"
            blank="change of signals"
            value={form.by}
            onChange={(by) => change({ by })}
          />
          <SampleMenu value={form.sample} onChange={change} />
        </>
      }
    />
  );
}

function ProtocolMenu() {
  const { protocols, shown } = usePart("protocol");
  const act = useAct();
  if (protocols.length < 2) return null;
  return (
    <div class="iw-form">
      <Select
        label="Protocol for"
        titled
        value={shown}
        options={protocols}
        onChange={(to) => act("choose", { protocol: to })}
      />
    </div>
  );
}

export function Compare() {
  const { forms } = usePart("tracing");
  const { report, shown } = usePart("protocol");
  const act = useAct();
  const { form, field } = useForm(forms.compare ?? { path: "", align: "signals" });
  if (!shown) {
    return (
      <Empty title="This needs a protocol" text="Propose one from a lineage, to set it beside a published one.">
        <Button onClick={() => act("choose", { protocol_section: "propose" })}>Go to the proposal</Button>
      </Empty>
    );
  }
  return (
    <>
      <Check
        question="What would the proposal change in a published protocol?"
        button="Compare protocols"
        job="compare"
        obstacle={!form.path.trim() && "Type the path of a spreadsheet"}
        onRun={() => act("compare", { form })}
        beside={
          <>
            <ProtocolMenu />
            <TextField label="Published protocol" placeholder="published.xlsx" {...field("path")} />
            <Select label="Align steps by" options={["signals", "days"]} {...field("align")} />
          </>
        }
      >
        <span class="iw-muted">
          Give it a column <b>day</b>, and a column <b>medium</b> as in “3 µM CHIR, 30 ng/ml BMP4”, or a column for each
          pathway with on, off or inhibit.
        </span>
      </Check>
      {report && <Report result={report} />}
    </>
  );
}
