const { configs } = require("../target/web-tools/node_modules/@eslint/js");

// The type checker finds undefined names, and knows the browser's.
module.exports = [configs.recommended, { rules: { "no-undef": "off" } }];
