// The executor's calls for typing into fields and setting them. api.js exposes them.

import { enterCode, pasteCode, readPastedCode } from "./code.js";
import { leaveField } from "./leave-field.js";
import { setPicker } from "./pickers.js";
import { chooseOption } from "./select.js";
import { enterCaret, enterField, focusForKey, reselectTypedField } from "./typing.js";

export const FIELD_CALLS = {
  // The keyboard
  enterCaret,
  enterField,
  reselect: reselectTypedField,
  leaveField,
  focusOn: focusForKey,
  // Fields that take no keys
  choose: chooseOption,
  setPicker,
  enterCode,
  pasteCode,
  pastedCode: readPastedCode,
};
