/* The three ways to send a statement. */
#ifndef PARTBENCH_LANG_PROTOCOL_H
#define PARTBENCH_LANG_PROTOCOL_H

#include "base/error.h"

typedef enum { PROTOCOL_SIMPLE, PROTOCOL_EXTENDED, PROTOCOL_PREPARED } Protocol;

const char *protocol_name(Protocol protocol);
/* False when the name is none of simple, extended and prepared. */
MUST_CHECK bool protocol_parse(const char *name, Protocol *protocol);

#endif
