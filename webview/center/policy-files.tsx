// What the organisation's, the repository's and the user's own files say. It is changed in those files.

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Layer, PolicyView, RuleView } from "../../extension/src/generated/core";
import { Button, Icon } from "../shared/controls";
import { ShowMore } from "../shared/more";
import { Prose } from "../shared/prose";
import { useIntent } from "./requests";
import { VERDICTS } from "./rule-form";
import { Group, Mark, Problem } from "./widgets";

const FIRST_ROWS = 50;

const LAYERS: readonly { layer: Layer; title: string; about: string }[] = [
  { layer: "user", title: "Your configuration", about: "Edit the file to change these." },
  { layer: "job", title: "Job", about: "From the file that `AGENTSFENCE_RULES` names." },
  { layer: "repository", title: "Repository", about: "They hold for all who work on this repository." },
  {
    layer: "organisation",
    title: "Organisation",
    about: "Your organisation has fixed these. Nothing here loosens them.",
  },
];

export function PolicyFiles({ files, requirements }: { files: PolicyView[]; requirements: string[] }): VNode {
  return (
    <>
      {LAYERS.map(({ layer, title, about }) => {
        const own = files.filter((file) => file.layer === layer);
        const required = layer === "organisation" ? requirements : [];
        return (
          own.length + required.length > 0 && (
            <Group key={layer} title={title} about={about}>
              <ul class="rows">
                {required.map((text) => (
                  <Row key={text} layer={layer} text={text} origin="">
                    <span class="mark">Require</span>
                  </Row>
                ))}
              </ul>
              {own.map((file) => (
                <File key={file.path} file={file} />
              ))}
            </Group>
          )
        );
      })}
    </>
  );
}

function File({ file }: { file: PolicyView }): VNode {
  const [shown, setShown] = useState(FIRST_ROWS);
  const hidden = file.rules.length - shown;
  return (
    <>
      <ul class="rows">
        {file.rules.slice(0, shown).map((rule) => (
          <RuleRow key={rule.id} rule={rule} />
        ))}
        {file.protectedPaths.map((path) => (
          <Row key={path} layer={file.layer} text={`\`${path}\``} origin={file.path}>
            <Mark verdict="block">Protect</Mark>
          </Row>
        ))}
      </ul>
      {hidden > 0 && <ShowMore count={hidden} noun="rule" onClick={() => setShown(Infinity)} />}
      {file.proposed.length > 0 && <Proposed file={file} />}
    </>
  );
}

/** Every one is drawn, since the user confirms them all. */
function Proposed({ file: { proposed, confirmed, digest } }: { file: PolicyView }): VNode {
  const [intend, refusal] = useIntent();
  return (
    <>
      <ul class="rows">
        {proposed.map((rule) => (
          <RuleRow key={rule.id} rule={rule} waits={!confirmed} />
        ))}
      </ul>
      <div class="controls">
        <Button
          {...(confirmed ? {} : { kind: "primary" })}
          removes
          onClick={() => intend({ type: "confirmRules", digest, agreed: !confirmed })}
        >
          {confirmed ? "Stop using its allow rules" : "Use its allow rules"}
        </Button>
        <span class="muted">
          {confirmed ? "They count until the file's rules change." : "They don't count until you confirm them."}
        </span>
      </div>
      <Problem text={refusal} />
    </>
  );
}

function RuleRow({ rule, waits = false }: { rule: RuleView; waits?: boolean }): VNode {
  return (
    <Row layer={rule.layer} text={rule.scope} origin={waits ? `Not in force · ${rule.origin}` : rule.origin}>
      <Mark verdict={rule.verdict}>{VERDICTS[rule.verdict]}</Mark>
    </Row>
  );
}

interface RowProps {
  layer: Layer;
  text: string;
  origin: string;
  /** The mark at its start. */
  children: ComponentChildren;
}

function Row({ layer, text, origin, children }: RowProps): VNode {
  return (
    <li>
      <div class="row">
        {children}
        <span class="row-text">
          <Prose text={text} />
          <span class="muted">{origin}</span>
        </span>
        {layer === "organisation" && (
          <span class="lock" role="img" aria-label="Fixed by your organisation" title="Fixed by your organisation">
            <Icon name="lock" />
          </span>
        )}
      </div>
    </li>
  );
}
