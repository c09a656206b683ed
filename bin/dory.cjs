#!/usr/bin/env node
require('../dist/bundles/dory.cjs');
