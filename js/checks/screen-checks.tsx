/** Checks on the screens: the architecture sweep, carry-over, and the diversity of conditions. */
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import { SIZES } from "../steps/recipe";
import { Button, Empty, Select, Tick } from "../ui/controls";
import { useRunning } from "../ui/job";
import { Check, LabelMenus, Needs, stillOffered, Ticks, useForm, useGroupColumns } from "./fields";
import { Report } from "./report";

export function Architecture() {
  const { pathways, grid, defaultGrid, cluster, forms } = usePart("validate");
  const { report } = usePart("validation");
  const training = useRunning("train");
  const act = useAct();
  const { form, change } = useForm(forms.sweep ?? defaultGrid);
  const architectures = SIZES.reduce((product, [key]) => product * form[key].length, 1);
  return (
    <>
      {pathways?.length ? (
        <Check
          question="Which size of network carries over best to a held-out screen?"
          button="Run sweep"
          job="sweep"
          obstacle={architectures === 0 && "Tick at least one size of each kind"}
          note={`${plural(architectures, "architecture")}, each trained once for each screen${cluster ? ", on the cluster" : ""}`}
          kept="Finished fits are kept."
          onRun={() => act("run_sweep", { form })}
        >
          <div class="iw-row iw-wrap iw-grid">
            {SIZES.map(([key, label]) => (
              <Ticks
                key={key}
                legend={label}
                options={grid[key]}
                ticked={form[key]}
                onChange={(to) => change({ [key]: to })}
              />
            ))}
          </div>
        </Check>
      ) : (
        !report && <Needs what="screens" />
      )}
      {report && (
        <Report result={report}>
          {!!report.pathways?.length && (
            <div class="iw-form">
              <Select
                label="Pathway"
                titled
                value={report.pathway ?? ""}
                options={[{ value: "", label: "Mean of all" }, ...report.pathways]}
                onChange={(to) => act("choose", { sweep_pathway: to })}
              />
              <Button disabled={training || !pathways?.length} onClick={() => act("train_best")}>
                Train the best
              </Button>
            </div>
          )}
        </Report>
      )}
    </>
  );
}

export function CarryOver() {
  const { pathways, forms } = usePart("validate");
  const { report, tests, test, testPathways } = usePart("validation");
  const columns = useGroupColumns();
  const act = useAct();
  const { form, change } = useForm(forms.carry ?? { labels: {} });
  const labels = stillOffered(form.labels, testPathways, columns);
  return (
    <>
      {pathways && test && (
        <Check
          question="In a screen of several steps, is a signal still called after it was withdrawn?"
          button="Compare"
          job="carry"
          obstacle={Object.keys(labels).length === 0 && "Choose the column that labels an earlier step"}
          note={`With the calls of the test "${tests.find(({ value }) => value === test)?.label}"`}
          onRun={() => act("carry_over", { labels, form })}
        >
          <LabelMenus
            pathways={testPathways}
            columns={columns}
            labels={labels}
            noun="earlier"
            blank="none"
            onChange={(to) => change({ labels: to })}
          />
        </Check>
      )}
      {!report && !pathways && <Needs what="screens" />}
      {!report && pathways && !test && (
        <Empty title="This needs held-out calls" text="Carry-over counts the false positives of a held-out test.">
          <Button onClick={() => act("choose", { validate_section: "test" })}>Set up a test</Button>
        </Empty>
      )}
      {report && <Report result={report} />}
    </>
  );
}

export function Conditions() {
  const { pathways, screenKey, forms } = usePart("validate");
  const { report } = usePart("validation");
  const names = useGroupColumns().map(({ name }) => name);
  const act = useAct();
  const { form, change } = useForm(forms.diversity ?? { groupby: screenKey ? [screenKey] : [], signals: true });
  const groupby = form.groupby.filter((name) => names.includes(name));
  return (
    <>
      {pathways ? (
        <Check
          question="How different are the cell states that the screens cover? A model learns more from varied ones."
          button="Cluster conditions"
          job="diversity"
          obstacle={!groupby.length && !form.signals && "Tick what makes a condition"}
          onRun={() => act("compare_conditions", { form: { ...form, groupby } })}
        >
          <Ticks
            legend="A condition is alike in"
            options={names}
            ticked={groupby}
            onChange={(to) => change({ groupby: to })}
          />
          <Tick ticked={form.signals} onChange={(signals) => change({ signals })}>
            the combination of signals
          </Tick>
        </Check>
      ) : (
        !report && <Needs what="screens" />
      )}
      {report && <Report result={report} />}
    </>
  );
}
