import js from "@eslint/js";
import globals from "globals";

// Names from a scene are only ever text, so nothing may parse a string as markup or as code.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "srcdoc", "setHTMLUnsafe"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-restricted-properties": ["error", ...markup.map((property) => ({ property }))],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
