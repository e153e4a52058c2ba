/** Design the next screen, and lay it out on plates. */
import { Check, Ticks, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { Sign } from "../histories/menus";
import type { DesignForm } from "../histories/state";
import { useAct, usePart } from "../kernel";
import { Button, NumberField, PathForm, Select, TextField, Tick } from "../ui/controls";

const START = {
  steps: 1,
  controls: [],
  varied: [],
  allFlips: true,
  flips: 0,
  random: 0,
  min_distance: 4,
  wells: 96,
  replicates: 1,
  shuffle: true,
  seed: 0,
};

interface FormProps {
  form: DesignForm;
  change: (changes: Partial<DesignForm>) => void;
}

export function Design() {
  const { pathways, forms } = usePart("tracing");
  const { usual, report } = usePart("next_screen");
  const act = useAct();
  const { form, change } = useForm<DesignForm>(
    forms.design ?? { ...START, pathways: pathways.length ? pathways : usual },
  );
  const number = (
    label: string,
    key: "steps" | "flips" | "random" | "min_distance" | "replicates" | "seed",
    least: number,
    most: number,
  ) => (
    <NumberField
      label={label}
      titled
      value={form[key]}
      least={least}
      most={most}
      onChange={(to) => change({ [key]: to })}
    />
  );
  const empty = !form.controls.length && !form.random && !form.varied.flat().length;
  return (
    <>
      <Check
        question="Which conditions should the next screen try?"
        button="Design screen"
        job="design"
        obstacle={
          (!form.pathways.length && "Tick a pathway") ||
          (empty && "Add a control, vary a pathway, or ask for random ones")
        }
        onRun={() => act("design_screen", { form })}
        beside={
          <>
            <Select
              label="Wells"
              titled
              value={String(form.wells)}
              options={["24", "96"]}
              onChange={(to) => change({ wells: Number(to) })}
            />
            {number("Replicates", "replicates", 1, 12)}
            {number("Seed", "seed", 0, 9999)}
            <Tick ticked={form.shuffle} onChange={(shuffle) => change({ shuffle })}>
              Shuffle wells
            </Tick>
          </>
        }
      >
        <Ticks
          legend="Pathways"
          options={[...new Set([...(pathways.length ? pathways : usual), ...form.pathways, ...usual])]}
          ticked={form.pathways}
          onChange={(to) => change({ pathways: to })}
        />
        <div class="iw-form">
          {number("Steps", "steps", 1, 5)}
          {number("Random conditions", "random", 0, 1000)}
          {number("Least distance", "min_distance", 1, 60)}
          {form.controls.length > 0 && !form.allFlips && number("Flips", "flips", 0, 1000)}
          {form.controls.length > 0 && (
            <Tick ticked={form.allFlips} onChange={(allFlips) => change({ allFlips })}>
              Every single flip of the controls
            </Tick>
          )}
        </div>
        <Controls form={form} change={change} />
      </Check>
      {report && (
        <>
          <Report result={report} />
          <PathForm
            label="File for the plate map: xlsx or csv"
            initial="plate_map.xlsx"
            button="Export plate map"
            onSubmit={(path) => act("export_plates", { path })}
          />
        </>
      )}
    </>
  );
}

function Controls({ form, change }: FormProps) {
  const { rows, protocols, shown } = usePart("protocol");
  const { controls, steps } = form;
  const set = (at: number, to: Partial<DesignForm["controls"][0]>) =>
    change({ controls: controls.map((control, row) => (row === at ? { ...control, ...to } : control)) });
  const add = (name: string, on: string[][]) => change({ controls: [...controls, { name, on }] });
  const proposed = [...new Set(rows.map((row) => row.step))]
    .slice(-steps)
    .map((step) => rows.filter((row) => row.step === step && row.action === "add").map((row) => row.pathway));
  return (
    <div class="iw-signs">
      <div class="iw-row">
        <span class="iw-muted iw-lead">Every combination of</span>
        <Media form={form} title="Vary" unsigned on={form.varied} onChange={(varied) => change({ varied })} />
      </div>
      {controls.map((control, at) => (
        <div class="iw-row" key={at}>
          <span class="iw-lead">
            <TextField label={`Name of control ${at + 1}`} value={control.name} onInput={(name) => set(at, { name })} />
          </span>
          <Media form={form} title={`Control ${at + 1}:`} on={control.on} onChange={(on) => set(at, { on })} />
          <Button
            icon="close"
            label={`Remove control ${at + 1}`}
            onClick={() => change({ controls: controls.filter((_, row) => row !== at) })}
          />
        </div>
      ))}
      <div class="iw-row iw-wrap">
        <Button icon="plus" onClick={() => add(`Protocol ${controls.length + 1}`, [])}>
          Add a control
        </Button>
        {shown && (
          <Button
            icon="plus"
            onClick={() => add(protocols.find(({ value }) => value === shown)?.label ?? "", proposed)}
          >
            Add the last steps of the proposal
          </Button>
        )}
      </div>
    </div>
  );
}

function Media(props: {
  form: DesignForm;
  title: string;
  unsigned?: boolean;
  on: string[][];
  onChange: (on: string[][]) => void;
}) {
  const { form, title, unsigned, onChange } = props;
  const on = Array.from({ length: form.steps }, (_, step) => props.on[step] ?? []);
  const flipped = (names: string[], name: string) =>
    names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
  return (
    <div class="iw-row iw-wrap">
      {on.map((names, step) => (
        <span class="iw-row iw-wrap" key={step}>
          {form.steps > 1 && <small>{step + 1}</small>}
          {form.pathways.map((name) => (
            <Sign
              key={name}
              label={`${title} ${name} in step ${step + 1}`}
              pathway={name}
              unsigned={unsigned}
              on={names.includes(name)}
              onClick={() => onChange(on.map((own, at) => (at === step ? flipped(own, name) : own)))}
            />
          ))}
        </span>
      ))}
    </div>
  );
}
