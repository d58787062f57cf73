/* The rewriting rules behind privacy_scrub(). Each takes over `text` and gives the new one. */
#ifndef PARTBENCH_BASE_REDACT_H
#define PARTBENCH_BASE_REDACT_H

/* A URI's user and password go, and a server URI's hosts and ports become HOST. */
char *redact_uris(char *text);
/* The values of password=, PGPASSWORD= and the like become ***. */
char *redact_passwords(char *text);
/* /home/NAME and /Users/NAME become ~. */
char *redact_homes(char *text);
/* `secret`, wherever it is not a part of a longer name. */
char *redact_whole(char *text, const char *secret, const char *replacement);
/* `name`, only where it reads as a user or a host: user=NAME, role "NAME", NAME@ or /NAME/. */
char *redact_in_context(char *text, const char *name, const char *replacement);

#endif
