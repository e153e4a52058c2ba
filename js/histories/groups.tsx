/** Comparisons between groups of cells: their combinations, pathways, receptors and markers. */
import type { ComponentChildren } from "preact";
import { Check, Ticks, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { useAct, usePart } from "../kernel";
import { TextField } from "../ui/controls";
import { Cells } from "../views/cells";
import { useSelection } from "../views/selection";
import { CellMenu, ColumnMenu, NeedsCalls, SampleMenu, useSample } from "./menus";
import type { CellChoice } from "./state";

const ALL: CellChoice = ["all"];

/** A form that needs calls, above its result. */
function FromCalls({ children }: { children: ComponentChildren }) {
  const { calls } = usePart("tracing");
  const { report } = usePart("traced");
  return (
    <>
      {calls ? children : !report && <NeedsCalls />}
      {report && <Report result={report} />}
    </>
  );
}

function AmongMenu({ value, onChange }: { value: CellChoice; onChange: (changes: { cells: CellChoice }) => void }) {
  const { size } = useSelection();
  return (
    <CellMenu label="Among" all="All cells" selected={size} value={value} onChange={(cells) => onChange({ cells })} />
  );
}

export function Usage() {
  const { columns, likely, forms } = usePart("tracing");
  const act = useAct();
  const start = forms.usage?.groupby ?? [likely.stage ?? "", likely.cellType ?? ""];
  const { form, change } = useForm({ groupby: start, sample: useSample(forms.usage?.sample) });
  const groupby = form.groupby.filter((name) => columns.includes(name));
  return (
    <FromCalls>
      <Check
        question="Which combinations does each stage and each cell type use, across the whole atlas?"
        button="Count combinations"
        job="usage"
        obstacle={
          !groupby.length && (columns.length ? "Tick a column" : "There are no groups: cluster the cells first")
        }
        onRun={() => act("find_usage", { form: { ...form, groupby } })}
        beside={<SampleMenu value={form.sample} onChange={change} />}
      >
        <Ticks legend="By" options={columns} ticked={groupby} onChange={(to) => change({ groupby: to })} />
      </Check>
    </FromCalls>
  );
}

export function Groups() {
  const { columns, likely, forms } = usePart("tracing");
  const act = useAct();
  const { form, change } = useForm({
    groupby: "",
    cells: ALL,
    ...forms.groups,
    sample: useSample(forms.groups?.sample),
  });
  const groupby = columns.includes(form.groupby) ? form.groupby : (likely.cellType ?? columns[0]);
  return (
    <FromCalls>
      <Check
        question="Is a pathway on more often in one group than in the others?"
        button="Test groups"
        job="groups"
        obstacle={!groupby && "There are no groups: cluster the cells first"}
        onRun={() => act("test_groups", { form: { ...form, groupby } })}
        beside={
          <>
            <ColumnMenu label="Groups" value={groupby} onChange={(to) => change({ groupby: to })} />
            <AmongMenu value={form.cells} onChange={change} />
            <SampleMenu value={form.sample} onChange={change} />
          </>
        }
      />
    </FromCalls>
  );
}

export function Receptors() {
  const { pathways, receptors: usual, forms } = usePart("tracing");
  const act = useAct();
  const { form, change } = useForm({
    receptors: {},
    cells: ALL,
    ...forms.receptors,
    sample: useSample(forms.receptors?.sample),
  });
  const receptors: Record<string, string> = { ...usual, ...form.receptors };
  return (
    <FromCalls>
      <Check
        question="Are cells that express a pathway's receptors called more often than those that do not?"
        button="Test receptors"
        job="receptors"
        onRun={() => act("test_receptors", { form })}
        beside={
          <>
            <AmongMenu value={form.cells} onChange={change} />
            <SampleMenu value={form.sample} onChange={change} />
          </>
        }
      >
        <div class="iw-form">
          {pathways.map((name) => (
            <TextField
              key={name}
              label={`Receptors of ${name}`}
              titled
              value={receptors[name]}
              onInput={(text) => change({ receptors: { ...form.receptors, [name]: text } })}
            />
          ))}
        </div>
      </Check>
    </FromCalls>
  );
}

export function Markers() {
  const { pathways, calls, forms } = usePart("tracing");
  const { report } = usePart("traced");
  const selection = useSelection();
  const act = useAct();
  const start = forms.markers ?? { cells: ["selected"] as CellChoice, other: ALL };
  const { form, change } = useForm({ ...start, sample: useSample(forms.markers?.sample) });
  const unselected = !selection.size && [form.cells[0], form.other[0]].includes("selected");
  return (
    <>
      <Check
        question="Which genes set some cells apart from others, or the on cells of a group from its off cells?"
        button="Find markers"
        job="markers"
        obstacle={
          (unselected && "Select cells below, or choose a group") ||
          (form.cells[0] === "all" && form.other[0] !== "pathway" && "Choose some cells, or a pathway to split them by")
        }
        onRun={() => act("find_markers", { form })}
        beside={
          <>
            <CellMenu
              label="Compare"
              all="All cells"
              selected={selection.size}
              value={form.cells}
              onChange={(cells) => change({ cells })}
            />
            <CellMenu
              label="With"
              all="All other cells"
              selected={selection.size}
              pathways={calls ? pathways : []}
              value={form.other}
              onChange={(other) => change({ other })}
            />
            <SampleMenu value={form.sample} onChange={change} />
          </>
        }
      />
      <div class={report ? "iw-beside" : "iw-beside iw-alone"}>
        {report && <Report result={report} onGene={(name) => act("colour_by_gene", { name })} />}
        <Cells selection={selection} />
      </div>
    </>
  );
}
