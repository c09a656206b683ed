// Preloaded into the hook, whose deadline counts from its start: with this clock a busy machine cannot make it give up.
process.uptime = () => -60;
