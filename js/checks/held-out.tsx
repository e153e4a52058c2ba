/** Train on some cells and test on the others, beside baselines. */
import type { ComponentChildren } from "preact";
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import type { LabelColumn } from "../state";
import { Badge, NumberField, Select } from "../ui/controls";
import { Check, Needs, Ticks, useForm, useGroupColumns, without } from "./fields";
import { Report } from "./report";
import type { Result, TestForm } from "./state";

const KINDS = {
  column: "Each group in turn",
  groups: "Chosen groups",
  combination: "A signal combination",
  random: "A random 20%",
};
const SHARES = { "0": "None", "0.01": "1%", "0.05": "5%", "0.1": "10%", "0.25": "25%", "0.5": "50%" };
const SIGNS = { "": "either", "+": "on", "-": "off" };
const VIEWS = {
  folds: "Folds and wins",
  roc: "ROC curves",
  "precision-recall": "Precision and recall",
  calibration: "Calibration",
  groups: "Matched groups",
  seeds: "Seeds",
};
const METRICS = { auroc: "AUROC", auprc: "AUPRC", f1: "F1" };

const options = (titles: Record<string, string>) => Object.entries(titles).map(([value, label]) => ({ value, label }));

export function HeldOut() {
  const { pathways } = usePart("validate");
  const { report, tests, test } = usePart("validation");
  const act = useAct();
  return (
    <>
      {pathways?.length ? <Setup pathways={pathways} /> : !report && <Needs what="screens" />}
      {report && (
        <Evaluation result={report}>
          <Select
            label="Test"
            titled
            value={test}
            options={tests}
            onChange={(key) => act("choose", { evaluation: key })}
          />
        </Evaluation>
      )}
    </>
  );
}

export function Evaluation({ result, children }: { result: Result; children?: ComponentChildren }) {
  const act = useAct();
  const { view = "", metric = "" } = result;
  return (
    <Report result={result}>
      <div class="iw-form">
        {children}
        <Select
          label="Show"
          titled
          value={view}
          options={options(VIEWS)}
          onChange={(to) => act("choose", { test_view: to })}
        />
        {["folds", "groups", "seeds"].includes(view) && (
          <Select
            label="Metric"
            titled
            value={metric}
            options={options(METRICS)}
            onChange={(to) => act("choose", { metric: to })}
          />
        )}
        <span class="iw-muted">Tested on {result.held}</span>
        {result.simulated && <Badge>Simulated screens</Badge>}
      </div>
    </Report>
  );
}

function Setup({ pathways }: { pathways: string[] }) {
  const { screenKey, methods, defaultMethods, cluster, forms } = usePart("validate");
  const columns = useGroupColumns().filter(({ values }) => values.length > 1);
  const names = columns.map(({ name }) => name);
  const act = useAct();
  const { form, change, field } = useForm<TestForm>(
    forms.test ?? {
      kind: screenKey && names.includes(screenKey) ? "column" : "random",
      column: screenKey ?? "",
      held: [],
      untrained: [],
      signs: {},
      share: "0",
      methods: methods.filter((method) => defaultMethods.includes(method)),
      repeats: 1,
      groups: screenKey ? [screenKey] : [],
    },
  );
  const column = columns.find(({ name }) => name === form.column) ?? columns[0];
  const split = splitOf(form, column, pathways);
  const groups = form.groups.filter((name) => names.includes(name));
  const run = (holdout: object) =>
    act("run_test", {
      split: { ...holdout, add_share: Number(form.share) },
      methods: form.methods,
      repeats: form.repeats,
      groups,
      form,
    });
  const values = column?.values.map(([value]) => value) ?? [];
  const others = without(values, form.held);
  return (
    <Check
      question="How well does IRIS read cells that it was not trained on, and does a simpler method do as well?"
      button="Run test"
      job="test"
      obstacle={typeof split === "string" && split}
      note={`${plural(pathways.length, "pathway")}, with the screens and recipe of step 1${cluster ? ", on the cluster" : ""}`}
      kept="Finished folds are kept."
      onRun={() => typeof split !== "string" && run(split)}
    >
      <div class="iw-form">
        <Select
          label="Hold out"
          titled
          value={form.kind}
          options={options(KINDS)}
          onChange={(kind) => change({ kind: kind as TestForm["kind"] })}
        />
        {(form.kind === "column" || form.kind === "groups") && column && (
          <Select
            label="Groups of"
            titled
            value={column.name}
            options={names}
            onChange={(to) => change({ column: to, held: [], untrained: [] })}
          />
        )}
        {form.kind === "combination" &&
          pathways.map((name) => (
            <Select
              key={name}
              label={name}
              titled
              value={form.signs[name] ?? ""}
              options={options(SIGNS)}
              onChange={(sign) => change({ signs: { ...form.signs, [name]: sign } })}
            />
          ))}
        <Select label="Share added to training" options={options(SHARES)} {...field("share")} />
        <NumberField label="Seeds" most={100} {...field("repeats")} />
      </div>
      {form.kind === "groups" && (
        <>
          <Ticks legend="Test on" options={values} ticked={form.held} onChange={(held) => change({ held })} />
          <Ticks
            legend="Train on"
            options={others}
            ticked={without(others, form.untrained)}
            onChange={(trained) => change({ untrained: without(others, trained) })}
          />
        </>
      )}
      <Ticks legend="Compare with" options={methods} ticked={form.methods} onChange={(to) => change({ methods: to })} />
      <Ticks legend="Match groups by" options={names} ticked={groups} onChange={(to) => change({ groups: to })} />
    </Check>
  );
}

/** The arguments of `iris_widgets.evaluate` for a form, or what the form still lacks. */
function splitOf(form: TestForm, column: LabelColumn | undefined, pathways: string[]): object | string {
  if (form.kind === "random") return { holdout: "random" };
  if (form.kind === "combination") {
    const signs = pathways.filter((name) => form.signs[name]).map((name) => name + form.signs[name]);
    return signs.length ? { holdout: signs.join(" ") } : "Set at least one pathway to on or off";
  }
  if (!column) return "No column divides the screens into groups";
  if (form.kind === "column") return { holdout: column.name };
  const values = column.values.map(([value]) => value);
  const held = values.filter((value) => form.held.includes(value));
  const trained = without(values, [...held, ...form.untrained]);
  if (!held.length || !trained.length) return "Tick at least one group to test on, and another to train on";
  return { holdout: { [column.name]: held }, train_on: { [column.name]: trained } };
}
