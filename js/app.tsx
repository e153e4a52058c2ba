/** The frame: steps, messages, saving, and the Python for what was done. */
import { useEffect, useState } from "preact/hooks";
import { ShareDrawer } from "./export/share";
import { plural } from "./format";
import { useAct, usePart } from "./kernel";
import type { JobName, Step } from "./state";
import { Explain, Validate } from "./steps/checks";
import { Explore } from "./steps/explore";
import { History, Protocol } from "./steps/histories";
import { Predict } from "./steps/predict";
import { Screens } from "./steps/screens";
import { Signals } from "./steps/signals";
import { Train } from "./steps/train";
import { Badge, Button, Message, PathForm } from "./ui/controls";
import { Copyable } from "./ui/copyable";
import { Icon } from "./ui/icon";
import { JobStatus } from "./ui/job";
import { TooltipLayer } from "./ui/tooltip";

const STEPS = {
  screens: { title: "Screens", Body: Screens },
  train: { title: "Train", Body: Train },
  predict: { title: "Predict", Body: Predict },
  explore: { title: "Explore", Body: Explore },
  validate: { title: "Validate", Body: Validate },
  explain: { title: "Explain", Body: Explain },
  history: { title: "History", Body: History },
  protocol: { title: "Protocol", Body: Protocol },
  signals: { title: "Signals", Body: Signals },
};

const JOBS: Partial<Record<Step, JobName[]>> = {
  train: ["train"],
  predict: ["predict"],
  validate: ["test", "fixed", "audit", "sweep", "diversity"],
  explain: ["saliency", "ablation", "enrichment"],
  history: ["trends", "clusters", "usage", "groups", "receptors", "markers"],
  protocol: ["design", "readback"],
  signals: ["ligands", "summary", "critical", "recovery"],
};

/** These come one after another. The deeper analyses after them come in any order. */
const NUMBERED = 4;

export function App({ onlyStep, pictured }: { onlyStep: Step | null; pictured?: boolean }) {
  const { step: storedStep, data } = usePart("shell");
  // Ahead of the kernel, so that the steps can be browsed while a cell keeps it busy.
  const [clickedStep, setClickedStep] = useState<Step | null>(null);
  useEffect(() => setClickedStep(null), [storedStep]);
  const step = onlyStep ?? clickedStep ?? storedStep;
  const [saving, setSaving] = useState(false);
  if (!step) return null;
  const { title, Body } = STEPS[step];
  return (
    <div class={pictured ? "iw iw-pictured" : "iw"} data-lm-suppress-shortcuts="true">
      <TooltipLayer>
        <header class="iw-header">
          {onlyStep ? <h3>{title}</h3> : <Tabs step={step} onStep={setClickedStep} />}
          <span class="iw-spacer" />
          {data.simulated && (
            <Badge title="These cells are simulated">
              Simulated<span class="iw-word"> data</span>
            </Badge>
          )}
          <span class="iw-muted iw-size">{plural(data.cells, "cell")}</span>
          <ScriptButton />
          <ShareButton />
          <Button icon="save" label="Save" pressed={saving} onClick={() => setSaving(!saving)}>
            <span class="iw-word">Save</span>
          </Button>
        </header>
        {saving && <SaveDrawer onSaved={() => setSaving(false)} />}
        <ScriptDrawer />
        <ShareDrawer />
        <Messages />
        <div class="iw-body" role="tabpanel" aria-label={title}>
          <Body />
        </div>
      </TooltipLayer>
    </div>
  );
}

function Tabs({ step, onStep }: { step: Step; onStep: (step: Step) => void }) {
  const { done } = usePart("shell");
  const jobs = usePart("jobs");
  const act = useAct();
  const steps = Object.keys(STEPS) as Step[];
  const running = (name: Step) => JOBS[name]?.some((job) => jobs[job]?.status === "running");

  function moveFocus(event: KeyboardEvent) {
    const tab = event.currentTarget as HTMLElement;
    const next = { ArrowRight: tab.nextElementSibling, ArrowLeft: tab.previousElementSibling }[event.key];
    (next as HTMLElement | null)?.focus();
  }

  return (
    <div class="iw-tabs" role="tablist" aria-label="Steps">
      {steps.map((name, index) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === step}
          onKeyDown={moveFocus}
          onClick={() => {
            onStep(name);
            act("go", { step: name });
          }}
        >
          {(index < NUMBERED || running(name)) && (
            <span class={`iw-number ${running(name) ? "iw-running" : done[name] ? "iw-done" : ""}`} aria-hidden="true">
              {done[name] && !running(name) ? <Icon name="check" /> : index < NUMBERED && index + 1}
            </span>
          )}
          {STEPS[name].title}
        </button>
      ))}
    </div>
  );
}

function Messages() {
  const { notice, outdated } = usePart("shell");
  const act = useAct();
  const confirm = notice?.confirm;
  return (
    <div class="iw-messages">
      <JobStatus name="save" />
      <JobStatus name="share" />
      {outdated && <Message kind="warning" text={outdated} />}
      {notice && (
        <Message kind={notice.kind} text={notice.text} onDismiss={() => act("dismiss")}>
          {confirm && <Button onClick={() => act(confirm.action, confirm.args)}>{confirm.label}</Button>}
        </Message>
      )}
    </div>
  );
}

function SaveDrawer({ onSaved }: { onSaved: () => void }) {
  const { savePath } = usePart("shell");
  const act = useAct();
  return (
    <div class="iw-drawer">
      <PathForm
        label="File for the cells, results and view"
        initial={savePath}
        button="Save file"
        onSubmit={(path) => {
          act("save_data", { path });
          onSaved();
        }}
      />
    </div>
  );
}

function ScriptButton() {
  const shown = usePart("shell").script !== null;
  const act = useAct();
  return (
    <Button icon="code" label="Python" pressed={shown} onClick={() => act("show_script", { shown: !shown })}>
      <span class="iw-word">Python</span>
    </Button>
  );
}

function ScriptDrawer() {
  const { script } = usePart("shell");
  if (script === null) return null;
  return (
    <div class="iw-drawer">
      <Copyable label="Python for these results" text={script} />
    </div>
  );
}

function ShareButton() {
  const shown = !!usePart("share").offer;
  const act = useAct();
  return (
    <Button icon="share" label="Share" pressed={shown} onClick={() => act("show_share", { shown: !shown })}>
      <span class="iw-word">Share</span>
    </Button>
  );
}
