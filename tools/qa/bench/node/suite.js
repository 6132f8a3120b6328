// What tools/benchmark runs once all is built. It takes the same options, and runs from the project's root.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

import { drawChart } from './suite_chart.js';
import { runSuite } from './suite_runs.js';
import { fillPage, sectionsOf } from './suite_tables.js';

/** @import { Results } from './suite_runs.js' */

/**
 * @param {string} file
 * @param {string} text
 */
function write(file, text) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    console.error(`Wrote ${file}`);
}

const isTrial = process.argv.includes('--trial');
const folder = isTrial ? 'build/benchmark-trial' : 'build/benchmark';
const docs = isTrial ? folder : 'docs';
try {
    if (!process.argv.includes('--redraw')) {
        write(`${folder}/results.json`, JSON.stringify(runSuite(isTrial), null, 2) + '\n');
    }
    /** @type {Results} */
    const results = JSON.parse(readFileSync(`${folder}/results.json`, 'utf8'));
    write(`${docs}/performance.md`, fillPage(readFileSync('docs/performance.md', 'utf8'), sectionsOf(results)));
    write(`${docs}/images/performance.svg`, drawChart(results.scenes));
} catch (error) {
    console.error(`benchmark: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
}
