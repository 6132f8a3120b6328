// Run from the project's root, as tools/scripts/node.sh does.
import js from '@eslint/js';

const markupSinks = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'write', 'srcdoc'];

export default [
    js.configs.recommended,
    {
        rules: {
            eqeqeq: 'error',
            'no-eval': 'error',
            'no-new-func': 'error',
            'no-shadow': 'error',
            'no-var': 'error',
            'prefer-const': 'error',
        },
    },
    {
        files: ['tools/cli/trace/html/page/*.js'],
        rules: {
            'no-restricted-properties': [
                'error',
                ...markupSinks.map((property) => ({ property, message: 'Text from a trace must stay text.' })),
            ],
            // The type check knows the browser's globals, and finds undefined names.
            'no-undef': 'off',
        },
    },
    {
        files: ['tools/qa/bench/node/*.js', 'tests/tools/qa/bench/*.js'],
        // The type check knows Node's globals.
        rules: { 'no-undef': 'off' },
    },
    {
        files: ['tests/tools/samples/arena_window/web/*.js'],
        languageOptions: { globals: { process: 'readonly', URL: 'readonly', CanvasRenderingContext2D: 'readonly' } },
    },
    {
        files: ['tests/tools/cli/inspector/*.js'],
        languageOptions: { globals: { process: 'readonly', URL: 'readonly' } },
    },
];
