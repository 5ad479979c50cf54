// Keeps the go command out of node_modules.
module postgraphile
