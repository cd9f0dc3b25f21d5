#include "launcher/start/login_failure.hpp"

#include "base/text.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

struct LoginSymptom {
  std::string_view phrases;  // any of those between the bars
  LoginFailure failure;
};

// The first row that fits counts: when a jump host or PAM refuses, ssh also says that the connection closed.
// Trying a refused login again could lock the account.
constexpr LoginSymptom login_symptoms[] = {
    {"Permission denied (|Too many authentication failures",
     {.remedy = "mpirun asks for no password, so ssh needs a key that this host accepts, with no passphrase "
                "or in ssh-agent"}},
    {"Host key verification failed",
     {.remedy = "mpirun answers no question, so log in once by hand, or add "
                "`-o StrictHostKeyChecking=accept-new` to PLAIT_SSH_ARGS"}},
    {"Access denied|Permission denied|has expired|administratively prohibited|: not found|command not "
     "found|Received disconnect|Unable to negotiate",
     {}},
    {"Could not resolve host|Name or service not known|failure in name resolution",
     {"its name does not resolve", 2s, "check the host's name"}},
    {"Connection refused",
     {"it refuses ssh's connection", 10s, "check that sshd runs there, and on which port"}},
    {"timed out during banner exchange", {"its sshd does not answer", 30s, ""}},
    {"No route to host|Network is unreachable|Connection timed out", {"it cannot be reached", 0s, ""}},
    {"_exchange_identification: |banner exchange: ",
     {"sshd has dropped the connection before the login, as it does beyond MaxStartups", 30s,
      "if many log in at once, raise MaxStartups in the sshd_config of this host or its jump host"}},
    // Newer versions say no more than this of such a drop, but all say it of an account that PAM bars.
    {"Connection closed by |Connection reset by ",
     {"sshd has closed the connection before the login", 5s,
      "its log says why: MaxStartups may be too low, or the account barred from this host"}},
};

}  // namespace

const LoginFailure* diagnose_login(std::string_view printed) {
  for (const LoginSymptom& symptom : login_symptoms) {
    for (const std::string& phrase : split(symptom.phrases, "|")) {
      if (printed.find(phrase) != printed.npos) return &symptom.failure;
    }
  }
  return nullptr;
}

}  // namespace plait
