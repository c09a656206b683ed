#!/usr/bin/env node
require('./dory.cjs');
