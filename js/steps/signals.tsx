/** From a response to the outside ligands that may drive it. */
import { Sections } from "../checks/fields";
import { usePart } from "../kernel";
import { Critical, Recovery } from "../signals/groups";
import { Ligands } from "../signals/ligands";

export function Signals() {
  const [{ forms }, { section }, { bits }] = [usePart("tracing"), usePart("sought"), usePart("selection")];
  return (
    <Sections
      shown={forms && bits && section}
      choice="signals_section"
      sections={{
        ligands: ["Ligands", Ligands],
        critical: ["Criticality", Critical],
        recovery: ["Recovery", Recovery],
      }}
    />
  );
}
