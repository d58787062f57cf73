/* Keeps what is private out of the files that a user will share. */
#ifndef PARTBENCH_BASE_PRIVACY_H
#define PARTBENCH_BASE_PRIVACY_H

#include <stdbool.h>

/* What stands for a value that is not known to be harmless. */
#define PRIVACY_MASK "***"

/* "", a number of up to 15 characters with or without a unit, a boolean, an ISO date or time. */
bool privacy_value_is_harmless(const char *value);
/* Those, and the words that PostgreSQL's own settings take, such as an enum's or a locale's. */
bool privacy_setting_is_harmless(const char *name, const char *value);
/* The same, whatever privacy_add_enum() has been told. */
bool privacy_setting_is_listed(const char *name, const char *value);
/* The value if it is harmless, or else PRIVACY_MASK. */
const char *privacy_value(const char *value);
const char *privacy_setting(const char *name, const char *value);
/* A server lists this setting, which may be a patch's, as an enum. Its name is in lower case. */
void privacy_add_enum(const char *setting);

/*
 * From now on `text` is replaced wherever it stands whole, not as a part of a longer name. NULL,
 * "" and words that give nothing away, such as postgres and localhost, are ignored. A plain word
 * that could be part of a plan or a statement is replaced only where it reads as a user or a host.
 */
void privacy_add_secret(const char *text, const char *replacement);
/* Forgets what privacy_add_secret() was told. */
void privacy_forget(void);

/*
 * A copy of `text`, without:
 *
 *   the registered secrets                            their replacements
 *   $HOME, /home/NAME and /Users/NAME                 ~
 *   a URI's user and password, a server URI's host    postgresql://HOST/database
 *   the values of password=, PGPASSWORD= and the like ***
 *   this machine's user names and host name           USER, HOST
 *
 * Scrubbing twice gives the same as scrubbing once. Any thread may call these functions.
 */
char *privacy_scrub(const char *text) __attribute__((returns_nonnull));

#endif
