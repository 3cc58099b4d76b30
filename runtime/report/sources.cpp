// What was analysed, and how to repeat it.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"

namespace jrjc::report {
namespace {

/// The files are open, and so printed, while they have no more lines than this together.
constexpr std::ptrdiff_t most_open_lines = 120;

std::string listing(std::string_view text) {
  std::string html;
  while (!text.empty()) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    std::erase(line, '\r');
    for (std::size_t tab = line.find('\t'); tab != std::string::npos; tab = line.find('\t', tab))
      line.replace(tab, 1, "    ");
    html += escape(line) + '\n';
  }
  return "<pre>" + html + "</pre>";
}

std::string describe_run(const Subject& subject) {
  const RunRecord& record = subject.record;
  if (subject.tallies.empty()) return fmt::format("Evidences by bridge sampling, with seed {}.", record.seed);
  const std::string draws = describe_draws(subject.summary);
  if (record.warmup == 0 && record.seed == 0) return draws + ".";
  return fmt::format("{}. Warm-up {}, thinning {}, seed {}.", draws, with_commas(record.warmup), record.thin,
                     record.seed);
}

}  // namespace

Section source_section(const Subject& subject, std::string_view day) {
  const Provenance& provenance = subject.record.space.provenance;
  std::string facts = figure("Date", day) + figure("Run", describe_run(subject));
  if (!provenance.data_digest.empty()) {
    const std::string files = fmt::format("{}", fmt::join(provenance.data_files, ", "));
    facts += figure("Data", fmt::format("{}{}Digest of the values read: {}", files, files.empty() ? "" : ". ",
                                        provenance.data_digest));
  }
  for (const std::string& command : provenance.commands)
    facts += fmt::format("<dt>Command</dt><dd><kbd>{}</kbd></dd>", escape(command));
  std::string body = "<dl class=\"facts\">" + facts + "</dl>\n";

  std::string divisors;
  for (const std::string& sentence : describe_divisors(subject.summary))
    divisors += "<li>" + escape(sentence) + "</li>";
  if (!divisors.empty()) body += "<h3>Divided out of the densities</h3><ul>" + divisors + "</ul>";

  std::ptrdiff_t lines = 0;
  for (const Provenance::Text& source : provenance.sources) {
    const std::ptrdiff_t own = std::ranges::count(source.content, '\n');
    const bool is_open = lines + own <= most_open_lines;
    lines += is_open ? own : 0;
    body += fmt::format("<details{}><summary>{}{}</summary>{}</details>\n", is_open ? " open" : "",
                        escape(source.name), is_open ? "" : fmt::format(" ({})", count_of(own, "line")),
                        source.content.empty() ? caption("It was too long to keep with the draws.")
                                               : listing(source.content));
  }
  return {"What was analysed", body};
}

}  // namespace jrjc::report
