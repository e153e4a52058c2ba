/** From the calls to histories, and from those to protocols and the next screen. */
import { Sections } from "../checks/fields";
import { Groups, Markers, Receptors, Usage } from "../histories/groups";
import { Clusters, Lineages } from "../histories/lineages";
import { Trends } from "../histories/trends";
import { usePart } from "../kernel";
import { Design } from "../protocols/design";
import { Compare, Propose } from "../protocols/proposal";
import { ReadBack } from "../protocols/readback";

export function History() {
  const [{ forms }, { section }] = [usePart("tracing"), usePart("traced")];
  return (
    <Sections
      shown={forms && section}
      choice="history_section"
      sections={{
        clusters: ["Clusters", Clusters],
        lineages: ["Lineage", Lineages],
        trends: ["History", Trends],
        usage: ["Usage", Usage],
        groups: ["Groups", Groups],
        receptors: ["Receptors", Receptors],
        markers: ["Markers", Markers],
      }}
    />
  );
}

export function Protocol() {
  const [{ forms }, { section }] = [usePart("tracing"), usePart("protocol")];
  return (
    <Sections
      shown={forms && section}
      choice="protocol_section"
      sections={{
        propose: ["Proposal", Propose],
        compare: ["Compare", Compare],
        design: ["Next screen", Design],
        readback: ["Read a screen", ReadBack],
      }}
    />
  );
}
