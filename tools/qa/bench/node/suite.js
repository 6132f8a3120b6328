// What tools/benchmark runs once all is built. It takes the same options, and runs from the project's root.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

import { drawChart } from './suite_chart.js';
import { runSaves, runSuite, runTracing } from './suite_runs.js';
import { fillPage, savesTable, sectionsOf, tracingTable } from './suite_tables.js';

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
const resultsFile = `${folder}/results.json`;

/** @returns {Results} */
const readResults = () => JSON.parse(readFileSync(resultsFile, 'utf8'));
const writeResults = (/** @type {Results} */ results) => write(resultsFile, JSON.stringify(results, null, 2) + '\n');
const writePage = (/** @type {Record<string, string>} */ sections) =>
    write(`${docs}/performance.md`, fillPage(readFileSync('docs/performance.md', 'utf8'), sections));

try {
    if (process.argv.includes('--saves')) {
        const saves = runSaves(isTrial);
        if (existsSync(resultsFile)) writeResults({ ...readResults(), saves });
        writePage({ saves: savesTable(saves) });
    } else if (process.argv.includes('--tracing')) {
        const tracing = runTracing(isTrial);
        if (existsSync(resultsFile)) writeResults({ ...readResults(), tracing });
        writePage({ tracing: tracingTable(tracing) });
    } else {
        if (!process.argv.includes('--redraw')) writeResults(runSuite(isTrial));
        const results = readResults();
        writePage(sectionsOf(results));
        write(`${docs}/images/performance.svg`, drawChart(results.scenes));
    }
} catch (error) {
    console.error(`benchmark: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
}
