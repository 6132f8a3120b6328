// The `why` action of a row. A saved page gives the command that answers it, and a live one gives the answer.
import { byId, element, fill } from './dom.js';
import { focusList } from './lists.js';

/**
 * @param {string} word
 */
function shellWord(word) {
    return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * How `sheaf-trace why` names an object, or one of its properties or calls.
 * @param {string | undefined} path
 * @param {number} guid Zero or NaN if it has none.
 * @param {string} [member]
 */
export function questionAbout(path, guid, member) {
    const isPlain = path && shellWord(path) === path && !path.startsWith('-');
    return `${isPlain || !guid ? (path ?? '') : `#${guid}`}${member ? `.${member}` : ''}`;
}

/**
 * @param {Match} match
 * @param {Subject} subject
 */
function whyCommand(match, { question, client, tick }) {
    const own = match.lanes.find((lane) => lane.name === client)?.client;
    const files = [match.server?.file ?? 'SERVER_TRACE', ...(own ? [own.file] : [])];
    const words = [
        ...['sheaf-trace', 'why', question],
        ...files.map((file) => (file.startsWith('-') ? `./${file}` : file)),
        ...(client.startsWith('-') ? [`--client=${client}`] : ['--client', client]),
        ...['--at', String(tick)],
    ];
    return words.map(shellWord).join(' ');
}

/** @param {App} app */
export function setUpWhy(app) {
    let asked = 0;
    /** @param {Subject} subject */
    const ask = async (subject) => {
        const turn = (asked += 1);
        /** @param {string} text */
        const show = (text) => {
            if (turn !== asked) return;
            fill(
                'why-answer',
                text.split('\n').map((line) => element('div', '', line)),
            );
            // The verdict is the last line.
            byId('why-answer').scrollTop = byId('why-answer').scrollHeight;
        };
        const needs = app.match.server ? '' : " It needs the server's trace, which this page was not given.";
        byId('why').hidden = false;
        fill('why-of', [`${subject.question} for ${subject.client}, tick ${subject.tick}`]);
        fill('why-hint', app.answerWhy ? [] : [`For the answer, run this in the folder of the traces.${needs}`]);
        show(app.answerWhy ? 'Asking the server…' : whyCommand(app.match, subject));
        document.activeElement?.scrollIntoView({ block: 'nearest' });
        if (!app.answerWhy) return;
        try {
            show(await app.answerWhy(subject));
        } catch (error) {
            show(error instanceof Error ? error.message : String(error));
        }
    };
    const close = () => {
        const hadFocus = byId('why').contains(document.activeElement);
        byId('why').hidden = true;
        if (hadFocus) focusList(byId(app.view.tab));
    };
    app.rowActions.push({ label: 'why', key: 'w', title: 'Why the client has this, or lacks it', run: ask });
    byId('why-close').addEventListener('click', close);
    byId('why-copy').addEventListener('click', () => {
        // Where the browser gives the page no clipboard, the text is at least selected.
        getSelection()?.selectAllChildren(byId('why-answer'));
        navigator.clipboard?.writeText(byId('why-answer').innerText).catch(() => {});
    });
    addEventListener('keydown', (event) => event.key === 'Escape' && !event.defaultPrevented && close());
}
