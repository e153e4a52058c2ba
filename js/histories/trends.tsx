/** The history of one or several lineages, and the order that the user expects. */
import { useState } from "preact/hooks";
import { Check, labelIn, Ticks, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { useAct, usePart } from "../kernel";
import type { Option } from "../state";
import { Button, Select, TextField } from "../ui/controls";
import { NeedsCalls, NeedsLineage, SampleMenu, Sign, useSample } from "./menus";
import type { Code } from "./state";

const MOST_CODES = 12;
const VIEWS: Record<string, string> = {
  pathways: "Pathways",
  combinations: "Combinations",
  expected: "Expected order",
  genes: "Marker genes",
  samples: "Samples",
};

export function Trends() {
  const { pathways, lineages } = usePart("tracing");
  const { report } = usePart("traced");
  const act = useAct();
  const needs = pathways.length ? <NeedsLineage /> : <NeedsCalls />;
  return (
    <>
      {pathways.length && lineages.length ? <TrendsForm /> : !report && needs}
      {report && (
        <Report result={report}>
          <div class="iw-form">
            <div class="iw-segments">
              {report.views?.map((view) => (
                <Button key={view} pressed={view === report.view} onClick={() => act("choose", { history_view: view })}>
                  {VIEWS[view]}
                </Button>
              ))}
            </div>
            {["pathways", "samples"].includes(report.view ?? "") && report.measures?.[1] && (
              <Select
                label="Measure"
                value={report.measure ?? null}
                options={report.measures}
                onChange={(to) => act("choose", { history_measure: to })}
              />
            )}
          </div>
        </Report>
      )}
    </>
  );
}

function TrendsForm() {
  const { result, pathways, calls, lineages, current, stored, forms } = usePart("tracing");
  const act = useAct();
  const plain = { lineages: stored.lineages, pathways, expected: {}, genes: "", smooth: false, errors: "standard" };
  const start = forms.trends ?? plain;
  const offered = lineages.map(({ value }) => value);
  const kept = start.lineages.filter((name) => offered.includes(name));
  const { form, change, field } = useForm({
    ...start,
    lineages: kept.length ? kept : [current ?? offered[0]],
    pathways: start.pathways.every((name) => pathways.includes(name)) ? start.pathways : pathways,
    sample: useSample(forms.trends?.sample),
  });
  const ticked = lineages.filter(({ value }) => form.lineages.includes(value));
  const named = (code: Code) =>
    Object.fromEntries(Object.entries(code).filter(([name]) => form.pathways.includes(name)));
  const orders = Object.entries<Code[]>(calls ? form.expected : {}).map(([name, codes]) => [name, codes.map(named)]);
  const expected: Record<string, Code[]> = Object.fromEntries(orders);
  return (
    <Check
      question="Which signals do the cells receive along a lineage, and in what order?"
      button="Find history"
      job="trends"
      obstacle={(!ticked.length && "Tick a lineage") || (!form.pathways.length && "Tick a pathway")}
      note={`From: ${result}`}
      onRun={() => act("find_history", { form: { ...form, expected } })}
      beside={
        <>
          <Select
            label="Average"
            titled
            value={form.smooth ? "smoothed" : "in 35 bins"}
            options={["in 35 bins", "smoothed"]}
            onChange={(to) => change({ smooth: to === "smoothed" })}
          />
          <Select label="Errors" options={["standard", "bootstrap"]} {...field("errors")} />
          <SampleMenu value={form.sample} onChange={change} />
          <TextField label="Marker genes, as a check" placeholder="T, Mesp1, Nkx2-5" {...field("genes")} />
        </>
      }
    >
      <Ticks
        legend="Lineages"
        options={offered}
        label={labelIn(lineages)}
        ticked={form.lineages}
        onChange={(to) => change({ lineages: to })}
      />
      <Ticks legend="Pathways" options={pathways} ticked={form.pathways} onChange={(to) => change({ pathways: to })} />
      {calls && ticked.length > 0 && (
        <Expected
          lineages={ticked}
          pathways={form.pathways}
          orders={expected}
          onChange={(to) => change({ expected: to })}
        />
      )}
    </Check>
  );
}

interface ExpectedProps {
  lineages: Option[];
  pathways: string[];
  orders: Record<string, Code[]>;
  onChange: (orders: Record<string, Code[]>) => void;
}

function Expected({ lineages, pathways, orders, onChange }: ExpectedProps) {
  const [chosen, choose] = useState(lineages[0].value);
  const lineage = lineages.some(({ value }) => value === chosen) ? chosen : lineages[0].value;
  const codes = Object.hasOwn(orders, lineage) ? orders[lineage] : [];
  const set = (to: Code[]) => onChange({ ...orders, [lineage]: to });

  /** From either, to on, to off, and round again. */
  function turn(at: number, pathway: string) {
    const { [pathway]: on, ...others } = codes[at];
    set(codes.map((code, row) => (row !== at ? code : on === false ? others : { ...others, [pathway]: !on })));
  }

  return (
    <div class="iw-signs">
      {codes.map((code, at) => (
        <div class="iw-row iw-wrap" key={at}>
          <span class="iw-muted">{at ? "then" : "First"}</span>
          {pathways.map((name) => (
            <Sign
              key={name}
              label={`${name} in combination ${at + 1}`}
              pathway={name}
              on={code[name]}
              onClick={() => turn(at, name)}
            />
          ))}
          <Button
            icon="close"
            label={`Remove combination ${at + 1}`}
            onClick={() => set(codes.filter((_, row) => row !== at))}
          />
        </div>
      ))}
      <div class="iw-row iw-wrap">
        <Button
          icon="plus"
          disabled={codes.length >= MOST_CODES}
          onClick={() => set([...codes, ...(codes.length ? [{}] : [{}, {}])])}
        >
          {codes.length ? "Add a combination" : "Test an expected order"}
        </Button>
        {lineages.length > 1 && (
          <Select label="Lineage of the expected order" value={lineage} options={lineages} onChange={choose} />
        )}
        {codes.length > 0 && <span class="iw-muted">Click a pathway for on, off or either.</span>}
      </div>
    </div>
  );
}
