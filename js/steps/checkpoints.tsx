/** Choose which of a folder's scANVI checkpoints form a model. */
import { useState } from "preact/hooks";
import { plural } from "../format";
import { useAct } from "../kernel";
import type { OfferedCheckpoint } from "../state";
import { Button, Form, Tick } from "../ui/controls";

export function Checkpoints({ offered }: { offered: OfferedCheckpoint[] }) {
  const act = useAct();
  const isOnlyOne = ({ pathway }: OfferedCheckpoint) => offered.filter((c) => c.pathway === pathway).length === 1;
  const [chosen, setChosen] = useState(() => offered.filter((c) => c.pathway && isOnlyOne(c)));
  const tick = (checkpoint: OfferedCheckpoint, on: boolean) =>
    setChosen([...chosen.filter((c) => c.pathway !== checkpoint.pathway), ...(on ? [checkpoint] : [])]);
  const isChosen = ({ file }: OfferedCheckpoint) => chosen.some((c) => c.file === file);
  const files = offered.filter(isChosen).map((c) => c.file);
  return (
    <Form class="iw-stack" onSubmit={() => act("load_model", { path: files })}>
      <fieldset class="iw-ticks iw-checkpoints">
        <legend>Tick one scANVI checkpoint for each pathway</legend>
        {offered.map((checkpoint) => (
          <Tick
            key={checkpoint.file}
            ticked={isChosen(checkpoint)}
            disabled={!checkpoint.pathway}
            onChange={(on) => tick(checkpoint, on)}
          >
            <b>{checkpoint.pathway ?? "Not usable"}</b>
            <span class="iw-muted">{checkpoint.note}</span>
          </Tick>
        ))}
      </fieldset>
      <div class="iw-row">
        <Button primary disabled={files.length === 0}>
          Use {plural(files.length, "checkpoint")}
        </Button>
        <Button onClick={() => act("withdraw_offer")}>Close</Button>
      </div>
    </Form>
  );
}
