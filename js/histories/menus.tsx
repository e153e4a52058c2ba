/** The menus that the sections of History and Protocol share. */
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import type { Option } from "../state";
import { Button, Empty, Select } from "../ui/controls";
import type { CellChoice } from "./state";

export function NeedsCalls() {
  const act = useAct();
  return (
    <Empty title="This needs calls" text="Predict which pathways are on in these cells. Response scores have no calls.">
      <Button onClick={() => act("go", { step: "predict" })}>Go to Predict</Button>
    </Empty>
  );
}

export function NeedsLineage() {
  const act = useAct();
  function open() {
    act("choose", { history_section: "lineages" });
    act("go", { step: "history" });
  }
  return (
    <Empty title="This needs a lineage" text="Put some cell types in order, first to last.">
      <Button onClick={open}>Choose a lineage</Button>
    </Empty>
  );
}

interface ColumnProps {
  label: string;
  /** What choosing no column means, if that is allowed. */
  blank?: string;
  value: string;
  onChange: (column: string) => void;
}

export function ColumnMenu({ label, blank, value, onChange }: ColumnProps) {
  const { columns, likely } = usePart("tracing");
  const names = new Set([...columns, ...(value && value === likely.sample ? [value] : [])]);
  const options = [...(blank ? [{ value: "", label: blank }] : []), ...names];
  return <Select label={label} titled value={value} options={options} onChange={onChange} />;
}

export function SampleMenu({ value, onChange }: { value: string; onChange: (changes: { sample: string }) => void }) {
  return <ColumnMenu label="Samples" blank="none" value={value} onChange={(sample) => onChange({ sample })} />;
}

/** The sample column to start a form with: the one that was chosen, if it is still there, or else the likely one. */
export function useSample(chosen: string | undefined): string {
  const { columns, likely } = usePart("tracing");
  return chosen === "" || (chosen && columns.includes(chosen)) ? chosen : (likely.sample ?? "");
}

interface CellsProps {
  label: string;
  /** The title of the choice of no particular cells. */
  all: string;
  selected: number;
  /** Offer to split the cells by these. */
  pathways?: string[];
  value: CellChoice;
  onChange: (choice: CellChoice) => void;
}

export function CellMenu({ label, all, selected, pathways = [], value, onChange }: CellsProps) {
  const { saved } = usePart("toolbar");
  const { groups } = usePart("lineage");
  const option = (choice: CellChoice, title: string): Option => ({ value: JSON.stringify(choice), label: title });
  const sets = [
    { label: "Their own off cells", options: pathways.map((name) => option(["pathway", name], `${name} on with off`)) },
    { label: "Kept selections", options: saved.map(({ name }) => option(["kept", name], name)) },
    ...groups.map(({ name, values }) => ({
      label: name,
      options: values.map((group) => option(["group", name, group], group)),
    })),
  ];
  return (
    <Select
      label={label}
      titled
      value={JSON.stringify(value)}
      options={[option(["all"], all), option(["selected"], plural(selected, "selected cell"))]}
      groups={sets.filter(({ options }) => options.length)}
      onChange={(to) => onChange(JSON.parse(to))}
    />
  );
}

interface SignProps {
  /** Its name for screen readers. */
  label: string;
  pathway: string;
  on: boolean | undefined;
  /** It is only picked or not, so it has no sign. */
  unsigned?: boolean;
  onClick: () => void;
}

/** A pathway that is on, off or neither. */
export function Sign({ label, pathway, on, unsigned, onClick }: SignProps) {
  const { colours } = usePart("shell");
  return (
    <button
      type="button"
      class="iw-sign"
      style={{ "--tone": colours[pathway] }}
      aria-label={label}
      aria-pressed={on ?? "mixed"}
      onClick={onClick}
    >
      {pathway}
      <b>{unsigned ? "" : on === undefined ? "?" : on ? "+" : "−"}</b>
    </button>
  );
}
