// The editor. Only its colours are its own; all that it knows of a model comes from the solver.

import { autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { linter, lintGutter, lintKeymap } from "@codemirror/lint";
import { EditorView, highlightActiveLine, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import grammar from "../../editors/vscode/csp.tmLanguage.json";
import { html } from "./dom.js";

const COMPLETION_TYPES = {
  member: "constant",
  parameter: "constant",
  definition: "constant",
  local: "variable",
  label: "text",
};
const TOKENS = {
  comment: "comment",
  keyword: "keyword",
  storage: "typeName",
  constant: "number",
  entity: "labelName",
};

// The rules are those that VS Code colours by.
const RULES = grammar.patterns
  .filter(({ match }) => match)
  .map(({ match, name }) => [new RegExp(match, "uy"), TOKENS[name.split(".")[0]]]);

const language = StreamLanguage.define({
  languageData: { commentTokens: { line: "#" } },
  token(stream) {
    if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
    for (const [pattern, token] of RULES) {
      pattern.lastIndex = stream.pos;
      if (pattern.test(stream.string)) {
        stream.pos = pattern.lastIndex;
        return token;
      }
    }
    if (!stream.match(/^[\p{L}\p{N}_]+/u)) stream.next();
    return null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: tags.keyword, color: "var(--accent)", fontWeight: "600" },
  { tag: tags.typeName, color: "var(--accent)" },
  { tag: tags.number, color: "var(--warm)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.labelName, color: "var(--violet)" },
]);

/** `ask(question, offset)` puts a question about the current text to the solver. */
export function createEditor(parent, ask, onChange) {
  const mistakes = async () =>
    ((await ask("diagnose")) ?? []).map(({ range: [from, to], isError, message, help, fixes }) => ({
      from,
      to,
      severity: isError ? "error" : "warning",
      message: help ? `${message}\n${help}` : message,
      actions: fixes.map(({ title, range, text }) => ({
        name: title.replaceAll("`", ""),
        // The mark has moved with any edits since.
        apply: (view, now) => {
          view.dispatch({
            changes: { from: range[0] + now - from, to: range[1] + now - from, insert: text },
          });
          view.focus();
        },
      })),
    }));
  const completions = async (context) => {
    const word = context.matchBefore(/[\p{L}_][\p{L}\p{N}_]*/u);
    const isInProse = context.tokenBefore(["comment", "string"]);
    if (isInProse || !(word || context.explicit || context.matchBefore(/\p{L}\./u))) return null;
    const found = (await ask("complete", context.pos)) ?? [];
    const options = found.map(({ name, kind, detail }) => ({
      label: name,
      detail,
      type: COMPLETION_TYPES[kind] ?? kind,
    }));
    return { from: word?.from ?? context.pos, options, validFor: /^[\p{L}\p{N}_]*$/u };
  };
  const description = async (_, position) => {
    const found = await ask("hover", position);
    const create = () => ({ dom: html("div", { class: "hover" }, html("pre", {}, found.code), found.text) });
    return found && { pos: found.range[0], end: found.range[1], above: true, create };
  };
  return new EditorView({
    parent,
    extensions: [
      [
        lineNumbers(),
        highlightActiveLine(),
        history(),
        bracketMatching(),
        closeBrackets(),
        EditorView.lineWrapping,
      ],
      [language, syntaxHighlighting(colours)],
      [linter(mistakes, { delay: 250 }), lintGutter(), autocompletion({ override: [completions] })],
      hoverTooltip(description),
      // Tab is left to the page, so that the keyboard can leave the editor.
      keymap.of([{ key: "Mod-Enter", run: () => true }, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The model" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
    ],
  });
}
