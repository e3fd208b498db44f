const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("cspc").get("path"), args: ["lsp"] };
  client = new LanguageClient("cspc", server, { documentSelector: [{ language: "csp" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
