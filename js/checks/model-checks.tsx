/** Checks of the model in hand: on new labelled cells, and for genes that the explored cells lack. */
import { useAct, usePart } from "../kernel";
import { Select } from "../ui/controls";
import {
  Check,
  LabelMenus,
  Needs,
  stillOffered,
  Ticks,
  useForm,
  useGroupColumns,
  useHasModel,
  useSources,
} from "./fields";
import { Evaluation } from "./held-out";
import { Report } from "./report";

export function FixedModel() {
  const { modelPathways, ownColumns, forms } = usePart("validate");
  const { report } = usePart("validation");
  const [hasModel, sources, screenColumns, act] = [useHasModel(), useSources(), useGroupColumns(), useAct()];
  const { form, change } = useForm(forms.fixed ?? { source: "cells", labels: {}, groups: [] as string[] });
  const source = sources.some(({ value }) => value === form.source) ? form.source : "cells";
  const names = (source === "cells" ? ownColumns : screenColumns).map(({ name }) => name);
  const labels = source === "cells" ? stillOffered(form.labels, modelPathways, ownColumns) : {};
  const groups = form.groups.filter((name) => names.includes(name));
  return (
    <>
      {hasModel ? (
        <Check
          question="How well does the model in hand do on labelled cells from another experiment? Nothing is trained."
          button="Score model"
          job="fixed"
          onRun={() => act("test_model", { source, labels, groups: groups.length ? groups : null, form })}
        >
          <div class="iw-form">
            <Select
              label="Labelled cells"
              titled
              value={source}
              options={sources}
              onChange={(to) => change({ source: to })}
            />
            {source === "cells" && (
              <LabelMenus
                pathways={modelPathways}
                columns={ownColumns}
                labels={labels}
                noun="label"
                blank={Object.keys(labels).length ? "none" : "as in training"}
                onChange={(to) => change({ labels: to })}
              />
            )}
          </div>
          <Ticks legend="Match groups by" options={names} ticked={groups} onChange={(to) => change({ groups: to })} />
        </Check>
      ) : (
        !report && <Needs what="model" />
      )}
      {report && <Evaluation result={report} />}
    </>
  );
}

export function MissingGenes() {
  const { report } = usePart("validation");
  const act = useAct();
  return (
    <>
      {useHasModel() ? (
        <Check
          question="Which of the model's genes do the explored cells lack, and how much do the calls depend on them?"
          button="Audit genes"
          job="audit"
          note="Your prediction is not changed"
          onRun={() => act("audit_genes")}
        />
      ) : (
        !report && <Needs what="model" />
      )}
      {report && <Report result={report} />}
    </>
  );
}
