/** The genes behind the calls: saliency, ablation and enrichment. */
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import { Button, Empty, NumberField, Select, TextField } from "../ui/controls";
import { Cells } from "../views/cells";
import { useSelection } from "../views/selection";
import { Check, Needs, useForm, useHasModel, useSources } from "./fields";
import { Report } from "./report";

export function Saliency() {
  const { report } = usePart("explanation");
  const selection = useSelection();
  const act = useAct();
  const { form, change } = useForm({ selected: false });
  const some = form.selected && selection.size > 0;
  const scopes = [{ value: "all", label: "All cells" }];
  if (selection.size) scopes.push({ value: "selected", label: plural(selection.size, "selected cell") });
  return (
    <>
      {useHasModel() ? (
        <Check
          question="Which genes move each call most? Select cells to ask this of them alone."
          button="Find saliency"
          job="saliency"
          onRun={() => act("find_saliency", { selection: some })}
          beside={
            <Select
              label="Cells to explain"
              value={some ? "selected" : "all"}
              options={scopes}
              onChange={(to) => change({ selected: to === "selected" })}
            />
          }
        />
      ) : (
        !report && <Needs what="model" />
      )}
      {report && (
        <div class="iw-beside">
          <Report result={report} onGene={(name) => act("colour_by_gene", { name })}>
            <PathwayMenu />
          </Report>
          <Cells selection={selection} />
        </div>
      )}
    </>
  );
}

export function Ablation() {
  const { rankings, forms } = usePart("explain");
  const { report } = usePart("explanation");
  const sources = useSources();
  const act = useAct();
  const { form, change, field } = useForm(forms.ablation ?? { source: "cells", rank_by: rankings[0] });
  const source = sources.some(({ value }) => value === form.source) ? form.source : "cells";
  return (
    <>
      {useHasModel() ? (
        <Check
          question="Do the calls rest on a few genes, or on many? The best genes are replaced with noise, one after another."
          button="Ablate genes"
          job="ablation"
          onRun={() => act("run_ablation", { form: { ...form, source } })}
          beside={
            <>
              <Select label="Cells" titled value={source} options={sources} onChange={(to) => change({ source: to })} />
              <Select label="Rank genes by" options={rankings} {...field("rank_by")} />
            </>
          }
        />
      ) : (
        !report && <Needs what="model" />
      )}
      {report && <Report result={report} />}
    </>
  );
}

export function Enrichment() {
  const { forms } = usePart("explain");
  const { report, pathways } = usePart("explanation");
  const act = useAct();
  const { form, change, field } = useForm(forms.enrichment ?? { own: false, path: "", min_size: 15 });
  if (pathways.length === 0) {
    return (
      <Empty title="This needs a saliency" text="Enrichment tests the genes in the order of their saliency.">
        <Button onClick={() => act("choose", { explain_section: "saliency" })}>Go to saliency</Button>
      </Empty>
    );
  }
  return (
    <>
      <Check
        question="Which known processes do the salient genes belong to?"
        button="Run GSEA"
        job="enrichment"
        obstacle={form.own && !form.path.trim() && "Type the path of a file"}
        onRun={() => act("run_enrichment", { form })}
        beside={
          <>
            <Select
              label="Gene sets"
              titled
              value={form.own ? "own" : "go"}
              options={[
                { value: "go", label: "GO biological process" },
                { value: "own", label: "From a file" },
              ]}
              onChange={(to) => change({ own: to === "own" })}
            />
            {form.own && <TextField label="GMT file" placeholder="sets.gmt" {...field("path")} />}
            <NumberField label="Smallest set" most={500} {...field("min_size")} />
          </>
        }
      />
      {report && (
        <Report result={report}>
          <PathwayMenu />
        </Report>
      )}
    </>
  );
}

function PathwayMenu() {
  const { pathways, pathway } = usePart("explanation");
  const act = useAct();
  if (pathways.length < 2) return null;
  return (
    <div class="iw-form">
      <Select
        label="Pathway"
        value={pathway}
        options={pathways}
        onChange={(to) => act("choose", { explain_pathway: to })}
      />
    </div>
  );
}
