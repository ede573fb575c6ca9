/* The methods that every Varlink service has. */
#pragma once

#include "api/call.h"

extern const Method service_methods[];
