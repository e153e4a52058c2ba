/** Choose how the cells are ordered: along a lineage, from a root, or by a column. */
import { useState } from "preact/hooks";
import { plural } from "../format";
import { useAct, usePart } from "../kernel";
import { Button, Form, Select, TextField } from "../ui/controls";
import { useRunning } from "../ui/job";
import type { Selection } from "./selection";

const MODES = { lineage: "Lineage", root: "Root", column: "Existing column" };
const SELECTION = "\u0000selection";
const COUNTS = "";

type Mode = keyof typeof MODES;

/** With `onDone` it is the short form that stands in for a view. */
export function OrderForm({ selection, onDone }: { selection: Selection; onDone?: () => void }) {
  const { current, groups, suggested, columns, spaces } = usePart("lineage");
  const act = useAct();
  const [mode, setMode] = useState<Mode>(current?.column ? "column" : current && !current.lineage ? "root" : "lineage");
  const [groupby, setGroupby] = useState(current?.groupby ?? suggested ?? groups[0]?.name ?? null);
  const [lineage, setLineage] = useState(current?.lineage ?? []);
  const [root, setRoot] = useState(typeof current?.root === "string" ? current.root : null);
  const [column, setColumn] = useState(current?.column ?? columns[0]?.value ?? null);
  const [space, setSpace] = useState(current?.use_rep ?? COUNTS);
  const [name, setName] = useState("");
  const [axis, setAxis] = useState(onDone ? "pseudotime" : (current?.axis ?? "pseudotime"));
  const running = useRunning("pseudotime");

  const values = groups.find(({ name }) => name === groupby)?.values ?? [];
  const use_rep = space === COUNTS ? null : space;
  const request = {
    lineage: lineage.length > 1 && { groupby, lineage, use_rep },
    root: root !== null && (root === SELECTION ? { from_selection: true, use_rep } : { groupby, root, use_rep }),
    column: column !== null && { column },
  }[mode];

  return (
    <Form
      class="iw-order"
      onSubmit={() => {
        if (request) act("order_cells", mode === "column" ? request : { ...request, name, axis });
        setName("");
        onDone?.();
      }}
    >
      <div class="iw-segments">
        {Object.entries(MODES).map(([name, title]) => (
          <Button key={name} pressed={mode === name} onClick={() => setMode(name as Mode)}>
            {title}
          </Button>
        ))}
      </div>
      {mode !== "column" && (
        <div class="iw-form">
          <Select
            label="Groups"
            titled
            value={groupby}
            placeholder="none"
            options={groups.map(({ name }) => name)}
            onChange={(name) => {
              setGroupby(name);
              setLineage([]);
              setRoot(null);
            }}
          />
          <Select
            label="Compare cells by"
            titled
            value={space}
            options={[{ value: COUNTS, label: "counts" }, ...spaces]}
            onChange={setSpace}
          />
        </div>
      )}
      <div class="iw-grow">
        {mode === "lineage" && <LineagePicker values={values} lineage={lineage} onChange={setLineage} />}
        {mode === "root" && (
          <Select
            label="Start from"
            titled
            value={root}
            placeholder="choose"
            options={[
              ...(selection.mask ? [{ value: SELECTION, label: plural(selection.size, "selected cell") }] : []),
              ...values,
            ]}
            onChange={setRoot}
          />
        )}
        {mode === "column" && (
          <Select
            label="Column"
            titled
            value={column}
            placeholder="no numeric columns"
            options={columns}
            onChange={setColumn}
          />
        )}
      </div>
      {!onDone && mode !== "column" && (
        <div class="iw-form">
          <TextField label="Name" titled value={name} placeholder="heart" onInput={setName} />
          <Select label="Axis" titled value={axis} options={["pseudotime", "pseudospace"]} onChange={setAxis} />
        </div>
      )}
      <div class="iw-row">
        <span class="iw-muted">{mode === "lineage" && "Click the groups, first to last."}</span>
        <span class="iw-spacer" />
        {onDone && <Button onClick={onDone}>Back</Button>}
        <Button primary disabled={!request || running}>
          Order
        </Button>
      </div>
    </Form>
  );
}

function LineagePicker(props: { values: string[]; lineage: string[]; onChange: (lineage: string[]) => void }) {
  const { values, lineage, onChange } = props;
  return (
    <div class="iw-picker">
      {values.map((value) => {
        const position = lineage.indexOf(value) + 1;
        return (
          <Button
            key={value}
            pressed={position > 0}
            onClick={() => onChange(position ? lineage.filter((other) => other !== value) : [...lineage, value])}
          >
            {position > 0 && <b aria-hidden="true">{position}</b>}
            {value}
          </Button>
        );
      })}
    </div>
  );
}
