/** Choose the targets, and see their ligands. */
import { useState } from "preact/hooks";
import { Check, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { capitalised } from "../format";
import { CellMenu, ColumnMenu } from "../histories/menus";
import type { CellChoice } from "../histories/state";
import { useAct, usePart } from "../kernel";
import { Button, Message, NumberField, Select, TextField } from "../ui/controls";
import { JobStatus, useRunning } from "../ui/job";
import { Cells } from "../views/cells";
import { useSelection } from "../views/selection";
import { Cutoffs } from "./cutoffs";
import type { SignalForms } from "./state";

const METHODS = [
  { value: "ranked", label: "Ranked by evidence" },
  { value: "exfinder", label: "exFINDER's" },
];
const TABLES = ["Ligand to receptor", "Receptor to factor", "Factor to target"];

export function MethodMenu({ value, onChange }: { value: string; onChange: (changes: { method: string }) => void }) {
  return <Select label="Method" titled value={value} options={METHODS} onChange={(method) => onChange({ method })} />;
}

export function Ligands() {
  const { report, cuts, view, views } = usePart("sought");
  const selection = useSelection();
  const act = useAct();
  return (
    <>
      <LigandForm selected={selection.size} />
      {report && cuts && (
        <>
          {report.messages.map(([kind, text]) => (
            <Message key={text} kind={kind} text={text} />
          ))}
          <Cutoffs cuts={cuts} />
          <div class="iw-segments">
            {views.map((name) => (
              <Button key={name} pressed={name === view} onClick={() => act("choose", { signals_view: name })}>
                {capitalised(name)}
              </Button>
            ))}
          </div>
          {(view === "pairs" || view === "processes") && <Summarise view={view} />}
        </>
      )}
      <div class="iw-stack">
        {report && <Report result={{ ...report, messages: [] }} onGene={(name) => act("colour_by_gene", { name })} />}
        {(!report || view === "network" || view === "ranking") && <Cells selection={selection} />}
      </div>
    </>
  );
}

function Summarise({ view }: { view: string }) {
  const running = useRunning("summary");
  const act = useAct();
  const [k, setK] = useState(4);
  return (
    <>
      <div class="iw-form">
        {view === "pairs" && <NumberField label="Clusters" titled value={k} most={20} onChange={setK} />}
        <Button disabled={running} onClick={() => act("summarise_ligands", { view, k })}>
          {view === "pairs" ? "Cluster the pairs" : "Find GO processes"}
        </Button>
      </div>
      <JobStatus name="summary" />
    </>
  );
}

function LigandForm({ selected }: { selected: number }) {
  const { likely, stored, forms } = usePart("tracing");
  const { summary } = usePart("model");
  const act = useAct();
  const start = {
    genes: stored.targets,
    n: 20,
    method: "ranked",
    database: ["", "", ""],
    senders: "",
    senderColumn: "",
  };
  const { form, change, field } = useForm<SignalForms["ligands"]>(
    forms.ligands ?? { ...start, source: ["typed"], groupby: likely.cellType ?? "" },
  );
  const pathways = summary?.pathways.map(({ name }) => name) ?? [];
  const [first, pathway] = form.source;
  const kind = first === "typed" || first === "pathway" ? first : "cells";
  const sources = { typed: ["typed"], cells: ["selected"], pathway: ["pathway", pathways[0]] };
  const kinds = [
    { value: "typed", label: "A list of genes" },
    { value: "cells", label: "Markers of some cells" },
    ...(pathways.length ? [{ value: "pathway", label: "An IRIS pathway" }] : []),
  ];
  const unchosen = first === "all" || (first === "selected" && !selected);
  return (
    <Check
      question="Which ligand, from outside these cells, could be driving some of their genes?"
      button="Find ligands"
      job="ligands"
      obstacle={
        (kind === "typed" && !form.genes.trim() && "Type some genes") || (unchosen && "Select cells, or choose a group")
      }
      onRun={() => act("find_ligands", { form })}
      beside={
        <>
          <ColumnMenu
            label="Cell groups"
            blank="all cells as one"
            value={form.groupby}
            onChange={(groupby) => change({ groupby })}
          />
          <MethodMenu value={form.method} onChange={change} />
        </>
      }
    >
      <div class="iw-form iw-targets">
        <Select
          label="Targets from"
          titled
          value={kind}
          options={kinds}
          onChange={(to) => change({ source: sources[to as keyof typeof sources] as CellChoice })}
        />
        {kind === "typed" && (
          <TextField label="Target genes" placeholder="such as ISG15, MX1, IFIT1" {...field("genes")} />
        )}
        {kind === "cells" && (
          <CellMenu
            label="Cells"
            all="choose"
            selected={selected}
            value={form.source as CellChoice}
            onChange={(source) => change({ source })}
          />
        )}
        {kind === "pathway" && (
          <Select
            label="Pathway"
            titled
            value={pathway ?? null}
            options={pathways}
            onChange={(to) => change({ source: ["pathway", to] })}
          />
        )}
        {kind !== "typed" && <NumberField label="Genes" most={200} {...field("n")} />}
      </div>
      <details class="iw-more" open={!!(forms.ligands?.senders || forms.ligands?.database.join(""))}>
        <summary>Possible senders, or your own database</summary>
        <div class="iw-form">
          <TextField label="Cells that may send the ligands" placeholder="senders.h5ad" {...field("senders")} />
          <TextField label="Their column of cell types" placeholder="found by its name" {...field("senderColumn")} />
        </div>
        <div class="iw-form">
          {TABLES.map((label, at) => (
            <TextField
              key={label}
              label={label}
              titled
              value={form.database[at]}
              placeholder="csv, xlsx or rda, with from and to"
              onInput={(path) => change({ database: form.database.map((old, table) => (table === at ? path : old)) })}
            />
          ))}
        </div>
      </details>
    </Check>
  );
}
