/* A scan's findings as SARIF 2.1.0, for the code-scanning pages of CI services. */
#pragma once

#include "scan/scan.h"

/* NULL when memory runs out. */
json_t *sarif_from_findings(const Findings *findings, const char *top);
