// NODE_OPTIONS names this file. It outlives a run, since a daemon that a test
// command starts keeps the variable, and Node fails if the file is gone.
try {
  if (process.env.WINNOW_COLLECT) require(`${process.env.WINNOW_COLLECT}/node/hook.cjs`)(__filename);
} catch {
  // The tests run all the same.
}
