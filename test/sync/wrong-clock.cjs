// Loaded before a daemon, whose clock is then off by so many milliseconds.
const { now } = Date;
Date.now = () => now() + Number(process.env.CLOCK_OFF_BY);
