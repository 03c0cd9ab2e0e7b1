import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error", "no-shadow": "error", "no-implied-eval": "error" } },
  { files: ["internal/**"], languageOptions: { globals: globals.browser } },
  { files: [".ci/**"], languageOptions: { globals: globals.node } },
];
