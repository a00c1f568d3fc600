/* features/mail/smtp.h: the server's half of one SMTP connection, as bytes in and bytes out. No
 * I/O. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* By this line one web-tester knows that another has the port. */
#define WT_SMTP_GREETING "220 localhost ESMTP web-tester\r\n"
#define WT_SMTP_MESSAGE_LIMIT (25 * 1024 * 1024)

typedef struct WtSmtp WtSmtp;

/* Borrows both for the call. Returning false tells the sender to try later. */
typedef bool (*WtSmtpDeliver)(const char *const *recipients, GBytes *message, void *data);

WtSmtp *wt_smtp_new(WtSmtpDeliver deliver, void *data);
void wt_smtp_free(WtSmtp *smtp);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtSmtp, wt_smtp_free)

/* Takes bytes cut anywhere, and appends the replies. False once the connection should close. */
bool wt_smtp_feed(WtSmtp *smtp, const char *bytes, size_t size, GString *replies);
