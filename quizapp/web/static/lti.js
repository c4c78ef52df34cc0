// Hands the chosen set back to the LMS, which the page's button does without JavaScript.
"use strict";

document.getElementById("returning").requestSubmit();
