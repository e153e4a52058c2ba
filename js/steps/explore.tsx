/** Step 4: the three linked views, under the selection that they share. */
import { useState } from "preact/hooks";
import { count, percent } from "../format";
import { useAct, useLive, usePart } from "../kernel";
import { Badge, Button, Form, Select, TextField } from "../ui/controls";
import { Cells } from "../views/cells";
import { Combinations } from "../views/combinations";
import { Pseudotime } from "../views/pseudotime";
import { type Selection, useSelection } from "../views/selection";

export function Explore() {
  // The arrays are sent only once this step is opened.
  return usePart("selection").bits ? <Views /> : <div class="iw-waiting" role="progressbar" aria-label="Loading" />;
}

function Views() {
  const selection = useSelection();
  return (
    <div class="iw-stack iw-explore">
      <Toolbar selection={selection} />
      <div class="iw-views">
        <Cells selection={selection} />
        <Pseudotime selection={selection} />
        <Combinations selection={selection} />
      </div>
    </div>
  );
}

function Toolbar({ selection }: { selection: Selection }) {
  const { result, results, saved } = usePart("toolbar");
  const activity = usePart("activity");
  const act = useAct();
  const live = useLive();
  const [name, setName] = useState("");
  return (
    <div class="iw-row iw-wrap iw-toolbar">
      {results.length > 1 && (
        <Select
          label="Result to show"
          value={result}
          options={results}
          onChange={(to) => act("choose", { result: to })}
        />
      )}
      {activity.pathways && !activity.calls && <Badge>Scores, not calls</Badge>}
      {activity.pathways?.some(({ unreliable }) => unreliable) && <Badge>† marks an unreliable pathway</Badge>}
      <output aria-label="Selection">
        {selection.mask ? (
          <>
            <strong>{count(selection.size)} selected</strong>{" "}
            <span class="iw-muted">{percent(selection.size / selection.mask.length)}</span>
          </>
        ) : (
          <span class="iw-muted">Select cells in any view. Shift adds to the selection.</span>
        )}
      </output>
      {selection.mask && <Button onClick={selection.clear}>Clear</Button>}
      <span class="iw-spacer" />
      {saved.map(({ name, stale }) => (
        <span class="iw-chip" key={name}>
          <button type="button" title="Select these cells" onClick={() => act("recall_selection", { name })}>
            {name}
          </button>
          {stale && <Badge title="What it was picked by has changed since">stale</Badge>}
          <Button icon="close" label={`Delete ${name}`} onClick={() => act("forget_selection", { name })} />
        </span>
      ))}
      {live && selection.mask && (
        <Form
          onSubmit={() => {
            act("name_selection", { name });
            setName("");
          }}
        >
          <TextField label="Name of the selection" placeholder="Name this selection" value={name} onInput={setName} />
          <Button disabled={!name.trim()}>Keep</Button>
        </Form>
      )}
    </div>
  );
}
