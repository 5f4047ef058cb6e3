#include "cache/s3.h"

#include "base/pattern.h"
#include "cache/digest.h"

#define HMAC_BYTES 32

char *s3_base_url(const char *location, const char *endpoint, const char *region) {
  g_autoptr(Strings) parts = strings_split(location + strlen("s3://"), "/");
  if (!parts->len) return NULL;
  g_autofree char *bucket = g_ptr_array_steal_index(parts, 0);
  if (bucket[strspn(bucket, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_")]) return NULL;
  GString *url = g_string_new(endpoint);
  const char *domain = g_str_has_prefix(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
  if (endpoint)
    g_string_append_printf(url, "%s%s", g_str_has_suffix(endpoint, "/") ? "" : "/", bucket);
  else if (strchr(bucket, '.'))  // AWS's certificates do not cover a dotted name as a host
    g_string_printf(url, "https://s3.%s.%s/%s", region, domain, bucket);
  else
    g_string_printf(url, "https://%s.s3.%s.%s", bucket, region, domain);
  EACH (const char, part, parts) {
    g_string_append_c(url, '/');
    g_string_append_uri_escaped(url, part, NULL, FALSE);
  }
  return g_string_free(url, FALSE);
}

gboolean s3_region_valid(const char *region) {
  return pattern_found("\\A[\\w.-]{1,63}\\z", region);
}

static char *sign_text(const Remote *remote, const char *day, const char *text) {
  g_autofree char *secret = g_strconcat("AWS4", remote->secret, NULL);
  const char *steps[] = {day, remote->region, "s3", "aws4_request"};
  guint8 key[HMAC_BYTES];
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
    gsize size = sizeof key;
    g_autoptr(GHmac) hmac = i ? g_hmac_new(G_CHECKSUM_SHA256, key, size)
                              : g_hmac_new(G_CHECKSUM_SHA256, (guchar *)secret, strlen(secret));
    g_hmac_update(hmac, (const guchar *)steps[i], -1);
    g_hmac_get_digest(hmac, key, &size);
  }
  return g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, sizeof key, text, -1);
}

void s3_sign(const Remote *remote, const char *url, const char *upload_digest, gint64 time,
             Strings *headers) {
  g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(time);
  g_autofree char *moment = g_date_time_format(date, "%Y%m%dT%H%M%SZ");
  g_autofree char *day = g_date_time_format(date, "%Y%m%d");
  g_autofree char *payload = upload_digest ? g_strdup(upload_digest) : digest_bytes("", 0);
  const char *host = strstr(url, "://") + 3;
  const char *path = host + strcspn(host, "/");

  g_autoptr(Strings) covered = strings_new();
  strings_printf(covered, "host:%.*s", (int)(path - host), host);
  strings_printf(covered, "x-amz-content-sha256:%s", payload);
  strings_printf(covered, "x-amz-date:%s", moment);
  if (remote->session) strings_printf(covered, "x-amz-security-token:%s", remote->session);
  g_autofree char *lines = strings_join(covered, "\n");
  g_autofree char *names = g_strconcat("host;x-amz-content-sha256;x-amz-date",
                                       remote->session ? ";x-amz-security-token" : "", NULL);

  g_autofree char *request =
      g_strjoin("\n", upload_digest ? "PUT" : "GET", path, "", lines, "", names, payload, NULL);
  g_autofree char *request_digest = digest_bytes(request, strlen(request));
  g_autofree char *scope = g_strjoin("/", day, remote->region, "s3/aws4_request", NULL);
  g_autofree char *text = g_strjoin("\n", "AWS4-HMAC-SHA256", moment, scope, request_digest, NULL);
  g_autofree char *signature = sign_text(remote, day, text);
  strings_add_all(headers, covered);
  strings_printf(headers,
                 "Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                 remote->key_id, scope, names, signature);
}
