import { useContext, useEffect, useState } from "preact/hooks";
import { duration, percent } from "../format";
import { Kernel, useAct, usePart } from "../kernel";
import type { JobName } from "../state";
import { cancelPastBusyKernel } from "../subshell";
import { Button, Message } from "./controls";

export function useRunning(name: JobName): boolean {
  return usePart("jobs")[name]?.status === "running";
}

/** A job's progress while it runs, and afterwards whatever it had to say. */
export function JobStatus({ name, kept = "Nothing was changed." }: { name: JobName; kept?: string }) {
  const job = usePart("jobs")[name];
  const act = useAct();
  if (!job) return null;
  const running = job.status === "running";
  const dismiss = running ? undefined : () => act("dismiss", { job: name });
  return (
    <>
      {running && (
        <div class="iw-job">
          <div>
            <p>
              <span>{job.label}</span>
              <span class="iw-muted">
                {job.total ? percent(job.done / job.total) : ""}
                {job.secondsLeft === null ? "" : ` · ${duration(job.secondsLeft)} left`}
              </span>
            </p>
            {job.total ? (
              <progress aria-label={job.label} max={job.total} value={job.done} />
            ) : (
              <div class="iw-waiting" role="progressbar" aria-label={job.label} />
            )}
          </div>
          <CancelButton key={job.number} number={job.number} />
        </div>
      )}
      {job.error && <Message kind="error" text={job.error} onDismiss={dismiss} />}
      {job.status === "cancelled" ? (
        <Message kind="warning" text={`Cancelled. ${kept}`} onDismiss={dismiss} />
      ) : (
        job.warnings.map((text) => <Message key={text} kind="warning" text={text} onDismiss={dismiss} />)
      )}
    </>
  );
}

function CancelButton({ number }: { number: number }) {
  const model = useContext(Kernel);
  const act = useAct();
  const [asked, setAsked] = useState(false);

  // This button goes when the job stops. If it is still here, the request is waiting behind a cell.
  useEffect(() => {
    if (!asked) return;
    const timer = setTimeout(() => cancelPastBusyKernel(model, number), 120);
    return () => clearTimeout(timer);
  }, [asked, model, number]);

  function cancel() {
    setAsked(true);
    act("cancel", { number });
  }

  return (
    <Button disabled={asked} onClick={cancel}>
      {asked ? "Cancelling" : "Cancel"}
    </Button>
  );
}
