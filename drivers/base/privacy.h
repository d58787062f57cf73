/* Takes passwords, user names, host names and home paths out of text that will be shared. */
#ifndef PARTBENCH_BASE_PRIVACY_H
#define PARTBENCH_BASE_PRIVACY_H

/*
 * From now on `text` is replaced wherever it stands whole, not as a part of a longer name. NULL,
 * "" and words that give nothing away, such as postgres and localhost, are ignored. A plain word
 * that could be part of a plan or a statement is replaced only where it reads as a user or a host.
 */
void privacy_add_secret(const char *text, const char *replacement);
/* Forgets what privacy_add_secret() was told. */
void privacy_forget(void);

/*
 * The caller's copy of `text`, without:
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
