// The executor's calls for typing into fields and setting them. api.js exposes them.

import { beginTyping } from "../effects/typed-text.js";
import { aimAtArrow, aimAtConfirmation, aimAtDay, readCalendar, setCalendarYear } from "./calendar.js";
import {
  enterCanvasOfCell,
  enterCellEditor,
  focusDrawnCell,
  isCellInPlace,
  isCellSelected,
  leaveCellEditor,
  noteCell,
} from "./cell.js";
import { enterCode, fetchCode, pasteCode, readPastedCode } from "./code.js";
import { aimAtCalendarButton, closeCalendar, describeDateField, enterDatePart } from "./date-fields.js";
import { leaveField } from "./leave-field.js";
import { setPicker } from "./pickers.js";
import { chooseOption } from "./select.js";
import { enterSlider, focusSlider, readSlider } from "./slider.js";
import {
  enterCaret,
  enterField,
  enterNextBox,
  focusForKey,
  hasChips,
  readTypedField,
  reselectTypedField,
} from "./typing.js";

export const FIELD_CALLS = {
  // The keyboard
  enterCaret,
  enterField,
  enterNextBox,
  hasChips,
  readTypedField,
  reselect: reselectTypedField,
  leaveField,
  focusOn: focusForKey,
  // Fields that take no keys
  choose: chooseOption,
  setPicker,
  enterCode,
  fetchCode,
  pasteCode,
  pastedCode: readPastedCode,
  // Sliders
  enterSlider,
  readSlider,
  focusSlider,
  // Dates
  describeDateField,
  enterDatePart,
  beginTyping,
  aimAtCalendarButton,
  readCalendar,
  aimAtArrow,
  setCalendarYear,
  aimAtDay,
  aimAtConfirmation,
  closeCalendar,
  // Cells
  noteCell,
  isCellInPlace,
  enterCanvasOfCell,
  focusDrawnCell,
  isCellSelected,
  enterCellEditor,
  leaveCellEditor,
};
