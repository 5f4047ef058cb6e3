#include "cache/refusal.h"

#include "base/secrets.h"
#include "cache/s3.h"

#define MAX_SHOWN_BYTES 300
#define MAX_READ_BYTES 8192
#define BUSY_FIX "The server is busy or down; try again later."

static const struct {
  long least, most;  // HTTP statuses
  const char *fix;
} kStatuses[] = {
    {300, 399, "Redirects are not followed, so name the address that it redirects to."},
    {401, 401, "Check the token, or the user and the password."},
    {403, 403, "Check the credentials, and what they allow."},
    {405, 405, "Let the server accept GET and PUT at that address."},
    {407, 407, "Check the user and the password in the proxy's address."},
    {413, 413, "Raise the server's limit on the size of an upload."},
    {507, 507, "Make room on the server."},
};

// What S3's codes add to the status.
static const struct {
  const char *codes;
  gboolean transient;
  const char *fix;
} kCodes[] = {
    {"PermanentRedirect TemporaryRedirect IllegalLocationConstraintException InvalidRegion", FALSE,
     "Set AWS_REGION to the bucket's region."},
    {"AuthorizationHeaderMalformed", FALSE, "Check AWS_REGION and AWS_ACCESS_KEY_ID."},
    {"ExpiredToken TokenRefreshRequired InvalidToken InvalidTokenId", FALSE,
     "Get new credentials, and set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN "
     "to them."},
    {"RequestTimeTooSkewed", FALSE, "Set this machine's clock."},
    {"InvalidAccessKeyId", FALSE,
     "Check AWS_ACCESS_KEY_ID; a temporary key also needs AWS_SESSION_TOKEN."},
    {"SignatureDoesNotMatch", FALSE, "Check AWS_SECRET_ACCESS_KEY."},
    {"NoSuchBucket InvalidBucketName", FALSE, "Check the bucket's name, and the endpoint."},
    {"AccessDenied", FALSE,
     "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to a key that has s3:GetObject and "
     "s3:ListBucket, and s3:PutObject to upload."},
    {"RequestTimeout IncompleteBody OperationAborted ConditionalRequestConflict SlowDown", TRUE,
     BUSY_FIX},
};

// The rest of an error can hold the request's own headers, the session token among them.
#define SHOWN_ELEMENTS "Code Message Region ServerTime"

static void on_text(GMarkupParseContext *context, const char *text, gsize size, void *elements,
                    G_GNUC_UNUSED GError **error) {
  const char *name = g_markup_parse_context_get_element(context);
  g_autofree char *copy = g_strndup(text, MIN(size, MAX_READ_BYTES));
  if (size && words_have(SHOWN_ELEMENTS, name)) map_put(elements, name, copy);
}

// As much as can be read: the body may be cut short, or a proxy's page.
static TextMap *read_elements(const char *body) {
  static const GMarkupParser kParser = {.text = on_text};
  TextMap *elements = map_new();
  g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&kParser, 0, elements, NULL);
  (void)g_markup_parse_context_parse(context, body, -1, NULL);
  return elements;
}

// Adds a server's words, as one line that repeats no setting.
static void quote(GString *reason, const Remote *remote, const char *before, const char *words) {
  if (!words) return;
  g_autofree char *shown = secrets_hide_in_reply(words, remote->unspoken);
  for (char *c = shown; *c; c++)
    if (g_ascii_iscntrl(*c)) *c = ' ';
  g_strstrip(shown);
  g_string_append_printf(reason, "%s%.*s%s", before, MAX_SHOWN_BYTES, shown,
                         strlen(shown) > MAX_SHOWN_BYTES ? "..." : "");
  if (g_str_has_suffix(shown, ".")) g_string_truncate(reason, reason->len - 1);
}

static void advise_region(const Remote *remote, Transfer *transfer, const char *region,
                          GString *reason) {
  if (!region || !s3_region_valid(region) || g_str_equal(region, remote->region)) return;
  g_autofree char *shown = secrets_hide_in_reply(region, remote->unspoken);
  g_string_append_printf(reason, "; the bucket is in the region %s", shown);
  remote_advise(transfer, "Set AWS_REGION=%s.", shown);
}

gboolean refusal_is_transient(long status) {
  return status == 408 || status == 429 || status >= 500;
}

TransferResult refusal_read(const Remote *remote, Transfer *transfer, const Refusal *refusal) {
  g_autoptr(TextMap) said = read_elements(remote->kind == REMOTE_S3 ? refusal->body : "");
  const char *code = map_get(said, "Code");
  gboolean absent = refusal->status == 404 && g_strcmp0(code, "NoSuchBucket") != 0;
  if (absent && !transfer->upload_digest) return TRANSFER_MISS;

  transfer->failure.transient = refusal_is_transient(refusal->status);
  if (transfer->failure.transient) remote_advise(transfer, BUSY_FIX);
  for (size_t i = 0; i < G_N_ELEMENTS(kStatuses); i++) {
    if (refusal->status >= kStatuses[i].least && refusal->status <= kStatuses[i].most)
      remote_advise(transfer, "%s", kStatuses[i].fix);
  }
  for (size_t i = 0; code && i < G_N_ELEMENTS(kCodes); i++) {
    if (!words_have(kCodes[i].codes, code)) continue;
    transfer->failure.transient |= kCodes[i].transient;
    remote_advise(transfer, "%s", kCodes[i].fix);
  }

  g_autoptr(GString) reason = g_string_new(NULL);
  g_string_printf(reason, "the %s answered HTTP %ld", refusal->status == 407 ? "proxy" : "server",
                  refusal->status);
  quote(reason, remote, ", ", code);
  quote(reason, remote, ": ", map_get(said, "Message"));
  const char *time = map_get(said, "ServerTime");
  g_autoptr(GDateTime) clock = time ? g_date_time_new_from_iso8601(time, NULL) : NULL;
  if (clock) g_string_append_printf(reason, "; the server's time is %s", time);
  if (remote->kind == REMOTE_S3 && !transfer->failure.transient)
    advise_region(remote, transfer, refusal->region ? refusal->region : map_get(said, "Region"),
                  reason);
  return remote_fail(transfer, "%s", reason->str);
}
