import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["dist"] },
    js.configs.recommended,
    {
        languageOptions: { globals: globals.browser },
        rules: {
            curly: "error",
            eqeqeq: "error",
            "no-nested-ternary": "error",
            "no-sequences": ["error", { allowInParentheses: false }],
            "no-var": "error",
            "prefer-const": "error",
        },
    },
];
