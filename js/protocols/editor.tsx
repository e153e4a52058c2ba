/** Edit one step of the shown protocol, beside what the cells say about it. */
import { useState } from "preact/hooks";
import { percent, plural } from "../format";
import type { ProtocolRow } from "../histories/state";
import { useAct, usePart } from "../kernel";
import { Badge, Button, PathwayName, Select, SettledField } from "../ui/controls";

export function StepEditor() {
  const { rows, actions } = usePart("protocol");
  const act = useAct();
  const [chosen, choose] = useState(1);
  const steps = [...new Set(rows.map((row) => row.step))];
  const step = Math.min(chosen, steps.length);
  const own = rows.filter((row) => row.step === step);
  const [{ name, stage, day, end_day, cells }] = own;
  const edit = (changes: Record<string, unknown>) => act("edit_step", { step, ...changes });
  return (
    <section class="iw-box iw-stack" aria-label="Edit the protocol">
      <div class="iw-row iw-wrap iw-sections">
        {steps.map((number) => (
          <Button key={number} pressed={number === step} onClick={() => choose(number)}>
            Step {number}
          </Button>
        ))}
      </div>
      <div class="iw-form iw-step" key={step}>
        <SettledField label="Name of the step" titled value={name} onChange={(to) => edit({ name: to })} />
        <SettledField
          label="Days"
          titled
          value={String(+(end_day - day).toFixed(4))}
          onChange={(days) => edit({ days })}
        />
        <span class="iw-muted iw-spacer">{[plural(cells, "cell"), stage].filter(Boolean).join(" · ")}</span>
        <Button onClick={() => edit({ split: true })}>Split step</Button>
        <Button disabled={steps.length < 2} onClick={() => edit({ remove: true })}>
          Remove step
        </Button>
      </div>
      <div class="iw-media" key={`media ${step}`}>
        {["", "In the cells", "Action", "Reagent", "Dose", "Note"].map((title) => (
          <small key={title}>{title}</small>
        ))}
        {own.map((row) => (
          <div key={row.pathway}>
            <PathwayName name={row.pathway} />
            <Evidence row={row} />
            <Select
              label={`Action for ${row.pathway}`}
              value={row.action}
              options={actions}
              onChange={(action) => edit({ pathway: row.pathway, action })}
            />
            {(["reagent", "dose", "note"] as const).map((field) => (
              <SettledField
                key={field}
                label={`${row.pathway} ${field}`}
                value={row[field]}
                onChange={(to) => edit({ pathway: row.pathway, [field]: to })}
              />
            ))}
          </div>
        ))}
      </div>
    </section>
  );
}

function Evidence({ row }: { row: ProtocolRow }) {
  const { state, share, samples, agree, edited } = row;
  return (
    <span class="iw-row">
      <span>
        {state} <small>{`(${percent(share)} called${samples ? `, ${agree}/${samples} samples agree` : ""})`}</small>
      </span>
      {edited && <Badge>edited</Badge>}
    </span>
  );
}
