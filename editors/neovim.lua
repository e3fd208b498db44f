-- For Neovim 0.11 or later: add these lines to your init.lua.
vim.filetype.add({ extension = { csp = "csp" } })
vim.lsp.config("cspc", { cmd = { "cspc", "lsp" }, filetypes = { "csp" } })
vim.lsp.enable("cspc")
