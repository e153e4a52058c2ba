/** What the sections of the deeper analyses are built from. */
import type { ComponentChildren, FunctionComponent } from "preact";
import { useState } from "preact/hooks";
import { useAct, usePart } from "../kernel";
import type { JobName, LabelColumn, Option, Step } from "../state";
import { Button, Empty, Select, Tick } from "../ui/controls";
import { JobStatus, useRunning } from "../ui/job";
import type { Labels } from "./state";

interface SectionsProps<Name extends string> {
  sections: Record<Name, [title: string, Body: FunctionComponent]>;
  shown: Name | undefined;
  choice: string;
}

export function Sections<Name extends string>({ sections, shown, choice }: SectionsProps<Name>) {
  const act = useAct();
  // A step's state is sent only once it is opened.
  if (!shown) return <div class="iw-waiting" role="progressbar" aria-label="Loading" />;
  const Body: FunctionComponent = sections[shown][1];
  return (
    <div class="iw-stack">
      <nav class="iw-row iw-wrap iw-sections" aria-label="Sections">
        {(Object.keys(sections) as Name[]).map((name) => (
          <Button key={name} pressed={name === shown} onClick={() => act("choose", { [choice]: name })}>
            {sections[name][0]}
          </Button>
        ))}
      </nav>
      <Body />
    </div>
  );
}

/** A form's values. They go to Python whole, with the click that runs it. */
export function useForm<Form>(initial: Form) {
  const [form, setForm] = useState(initial);
  const change = (changes: Partial<Form>) => setForm((old) => ({ ...old, ...changes }));
  /** The properties that tie a titled menu or field to one of the values. */
  function field<Key extends keyof Form>(key: Key) {
    const set = (to: Form[Key]) => setForm((old) => ({ ...old, [key]: to }));
    return { titled: true, value: form[key], onInput: set, onChange: set };
  }
  return { form, change, field };
}

interface CheckProps {
  question: string;
  children?: ComponentChildren;
  /** Fields that share the button's row. */
  beside?: ComponentChildren;
  button: string;
  job: JobName;
  /** What stands in the way, or else a note on what will be done. */
  obstacle?: string | false;
  note?: string;
  /** What a cancel leaves behind, if anything. */
  kept?: string;
  onRun: () => void;
}

export function Check({ question, children, beside, button, job, obstacle, note, kept, onRun }: CheckProps) {
  const running = useRunning(job);
  return (
    <section class="iw-box iw-check">
      <p>{question}</p>
      {children}
      <div class="iw-footer">
        {beside}
        <span class="iw-muted">{obstacle || note}</span>
        <Button primary disabled={running || !!obstacle} onClick={onRun}>
          {button}
        </Button>
      </div>
      <JobStatus name={job} kept={kept} />
    </section>
  );
}

export function Needs({ what }: { what: "screens" | "model" }) {
  const act = useAct();
  const [title, text, button, step]: [string, string, string, Step] =
    what === "screens"
      ? ["This needs screens", "Open cells whose treatment is known, and tick a pathway.", "Choose screens", "screens"]
      : ["This needs a model", "Train one on screens, or open a saved one.", "Get a model", "train"];
  return (
    <Empty title={title} text={text}>
      <Button onClick={() => act("go", { step })}>{button}</Button>
    </Empty>
  );
}

export function useHasModel(): boolean {
  const { loaded, stored } = usePart("model");
  return loaded || stored;
}

export const without = (items: string[], left: string[]): string[] => items.filter((item) => !left.includes(item));

export const labelIn = (options: Option[]) => (item: string) => options.find(({ value }) => value === item)?.label;

interface TicksProps<Item> {
  legend: string;
  options: Item[];
  /** Words an item, if it does not stand for itself. */
  label?: (item: Item) => string | undefined;
  ticked: Item[];
  onChange: (ticked: Item[]) => void;
}

export function Ticks<Item extends string | number>({ legend, options, label, ticked, onChange }: TicksProps<Item>) {
  if (options.length === 0) return null;
  return (
    <fieldset class="iw-ticks">
      <legend>{legend}</legend>
      {options.map((item) => (
        <Tick
          key={item}
          ticked={ticked.includes(item)}
          onChange={(on) => onChange(options.filter((other) => (other === item ? on : ticked.includes(other))))}
        >
          {label?.(item) ?? item}
        </Tick>
      ))}
    </fieldset>
  );
}

/** The cells that a trained model can be tried on, as `data_arguments` in Python reads them. */
export function useSources(): Option[] {
  const { table, columns } = usePart("screens");
  const screens = columns && table ? table.screens : [];
  return [
    { value: "cells", label: "The explored cells" },
    ...(screens.length ? [{ value: "screens", label: "All screens" }] : []),
    ...(screens.length > 1 ? screens.map(({ name }) => ({ value: `screen:${name}`, label: `Screen ${name}` })) : []),
  ];
}

/** The columns of the screens that describe cultures, and are not a pathway's labels. */
export function useGroupColumns(): LabelColumn[] {
  const { table, columns } = usePart("screens");
  return (columns ?? []).filter(({ name }) => !table?.pathways.some(({ column }) => column === name));
}

interface LabelsProps {
  pathways: string[];
  columns: LabelColumn[];
  labels: Labels;
  /** The menus' titles end in this. */
  noun: string;
  /** What choosing no column means. */
  blank: string;
  onChange: (labels: Labels) => void;
}

export function LabelMenus({ pathways, columns, labels, noun, blank, onChange }: LabelsProps) {
  const unusual = (column: string) => {
    const values = columns.find(({ name }) => name === column)?.values ?? [];
    const possible = values.filter(([, meaning]) => meaning === null || meaning === 1);
    return possible.some(([, meaning]) => meaning === null) ? possible.map(([value]) => value) : [];
  };
  function choose(pathway: string, column: string) {
    const { [pathway]: _, ...others } = labels;
    const [stimulated] = unusual(column);
    onChange(column ? { ...others, [pathway]: stimulated ? [column, stimulated] : [column] } : others);
  }
  return (
    <div class="iw-form">
      {pathways.map((pathway) => {
        const [column = "", stimulated] = labels[pathway] ?? [];
        return (
          <div class="iw-form" key={pathway}>
            <Select
              label={`${pathway} ${noun}`}
              titled
              value={column}
              options={[{ value: "", label: blank }, ...columns.map(({ name }) => name)]}
              onChange={(to) => choose(pathway, to)}
            />
            {stimulated && (
              <Select
                label={`Value for ${pathway} on`}
                titled
                value={stimulated}
                options={unusual(column)}
                onChange={(to) => onChange({ ...labels, [pathway]: [column, to] })}
              />
            )}
          </div>
        );
      })}
    </div>
  );
}

/** Leave out what a stored form names, but is no longer on offer. */
export function stillOffered(labels: Labels, pathways: string[], columns: LabelColumn[]): Labels {
  const known = ([pathway, [column]]: [string, Labels[string]]) =>
    pathways.includes(pathway) && columns.some(({ name }) => name === column);
  return Object.fromEntries(Object.entries(labels).filter(known));
}
