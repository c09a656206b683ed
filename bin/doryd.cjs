#!/usr/bin/env node
require('../dist/bundles/doryd.cjs');
