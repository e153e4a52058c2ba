/** The analyses of whole groups: which is near a tipping point, and whether a removed one's ligands are found. */
import { useState } from "preact/hooks";
import { Check, useForm } from "../checks/fields";
import { Report } from "../checks/report";
import { ColumnMenu } from "../histories/menus";
import { useAct, usePart } from "../kernel";
import { Button, Form, TextField } from "../ui/controls";
import { MethodMenu } from "./ligands";

const NO_GROUPS = "There are no groups: cluster the cells under History first";

export function Critical() {
  const { columns, likely, forms } = usePart("tracing");
  const { report } = usePart("sought");
  const act = useAct();
  const { form, change, field } = useForm(forms.critical ?? { groupby: likely.cellType ?? columns[0], genes: "" });
  const [factors, setFactors] = useState("");
  return (
    <>
      <Check
        question="Which group of cells is near a tipping point, and through which factors?"
        button="Find criticality"
        job="critical"
        obstacle={!columns.length && NO_GROUPS}
        onRun={() => act("find_critical", { form })}
        beside={
          <>
            <ColumnMenu label="Groups" value={form.groupby} onChange={(groupby) => change({ groupby })} />
            <TextField label="Genes" placeholder="each group's own module" {...field("genes")} />
          </>
        }
      />
      {report && (
        <>
          <Report result={report} />
          <Form onSubmit={() => act("trace_transition", { factors })}>
            <TextField
              label="Factors"
              titled
              value={factors}
              placeholder="those of the most critical group"
              onInput={setFactors}
            />
            <Button>Show the ligands' paths through them</Button>
          </Form>
        </>
      )}
    </>
  );
}

export function Recovery() {
  const { columns, likely, forms } = usePart("tracing");
  const { report } = usePart("sought");
  const act = useAct();
  const { form, change } = useForm(forms.recovery ?? { groupby: likely.cellType ?? columns[0], method: "ranked" });
  return (
    <>
      <Check
        question="If a group of cells had not been sampled, would its ligands be found as external?"
        button="Remove each group"
        job="recovery"
        obstacle={!columns.length && NO_GROUPS}
        onRun={() => act("test_recovery", { form })}
        beside={
          <>
            <ColumnMenu label="Groups" value={form.groupby} onChange={(groupby) => change({ groupby })} />
            <MethodMenu value={form.method} onChange={change} />
          </>
        }
      />
      {report && <Report result={report} />}
    </>
  );
}
