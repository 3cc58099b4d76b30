#include "runtime/report/page.h"

#include <fmt/format.h>
#include <algorithm>

#include "jrjc/error.h"
#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"
#include "support/file.h"
#include "support/write_whole_file.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_warnings = 50;
/// It also tells a page of jrjc from any other.
constexpr std::string_view title = "<title>jrjc report</title>";

Subject make_subject(const RunRecord& record, const RunSummary& summary, Tallies tallies) {
  Subject subject{record, summary, tallies, tallies.first(std::min(tallies.size(), chain_colours))};
  std::size_t traced = 0;
  for (const ChainRecord& chain : record.chains) {
    if (chain.draws == 0 || traced == subject.traced.size()) continue;
    subject.draws = std::max(subject.draws, subject.traced[traced]->draws());
    subject.draw_axis.include(static_cast<double>(chain.first_draw - 1));
    subject.legend += fmt::format(R"(<span><i class="c{}"></i>chain {}</span>)", traced++, chain.number);
  }
  if (traced < tallies.size())
    subject.legend += fmt::format("<span>{} more are not traced</span>", tallies.size() - traced);
  subject.legend = fmt::format("<div class=\"legend\">{}</div>\n", subject.legend);
  subject.draw_axis = {subject.draw_axis.low, subject.draw_axis.low + static_cast<double>(subject.draws),
                       true};
  return subject;
}

std::string with_flags_as_code(std::string_view sentences) {
  std::string html = escape(sentences);
  for (std::size_t at = html.find(" --"); at != std::string::npos; at = html.find(" --", at + 1)) {
    html.insert(std::min(html.find_first_not_of("-abcdefghijklmnopqrstuvwxyz", at + 1), html.size()),
                "</code>");
    html.insert(at + 1, "<code>");
  }
  return html;
}

std::string warning_list(const RunSummary& summary, bool serious) {
  std::string items;
  std::size_t count = 0;
  for (const Warning& warning : summary.warnings) {
    if (warning.serious == serious && count++ < most_warnings)
      items += fmt::format("<li>{}</li>\n", with_flags_as_code(warning.text));
  }
  if (count == 0) return "";
  if (count > most_warnings) items += fmt::format("<li>And {} more.</li>", count - most_warnings);
  if (serious) return fmt::format("<ul>{}</ul>", items);
  return fmt::format("<details><summary>{}</summary><ul>{}</ul></details>\n",
                     count_of(static_cast<std::int64_t>(count), "note"), items);
}

/// The verdict's first sentence is the heading. It holds no name, and so no other full stop.
std::string verdict_block(const RunSummary& summary) {
  const std::string text = verdict(summary);
  const std::size_t end = text.find('.') + 1;
  return fmt::format("<header class=\"{}\"><h1>{}</h1>{}{}</header>\n",
                     summary.reliable() ? "reliable" : "unreliable", escape(text.substr(0, end)),
                     end < text.size() ? fmt::format("<p>{}</p>", escape(text.substr(end + 1))) : "",
                     warning_list(summary, true));
}

std::string run_facts(const RunRecord& record, const RunSummary& summary) {
  std::string text = describe_draws(summary);
  if (summary.kind == SpaceKind::Single)
    text += (summary.likelihood ? " of " : ", of ") + summary.models.front().name;
  if (record.id.empty()) return text + ".";
  return fmt::format("{}. Warm-up {}, thinning {}, seed {}.", text, with_commas(record.warmup), record.thin,
                     record.seed);
}

std::vector<Section> sections_of(const Subject& subject) {
  std::vector<Section> sections;
  if (subject.summary.kind != SpaceKind::Single) {
    sections = {model_section(subject),       inclusion_section(subject),  size_section(subject),
                model_trace_section(subject), transition_section(subject), move_section(subject)};
  }
  sections.push_back(sampler_section(subject));
  sections.push_back(parameter_section(subject));
  std::erase_if(sections, [](const Section& section) { return section.body.empty(); });
  return sections;
}

/// It has no script, and its policy forbids the browser to run or fetch anything.
std::string page_html(const Subject& subject) {
  const std::vector<Section> sections = sections_of(subject);
  std::string links;
  std::string body;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    links += fmt::format(R"(<a href="#s{}">{}</a>)", i, escape(sections[i].title));
    body += fmt::format("<section id=\"s{}\"><h2>{}</h2>\n{}</section>\n", i, escape(sections[i].title),
                        sections[i].body);
  }
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{}
<style>{}</style>
</head>
<body>
{}{}{}<nav>{}</nav>
{}<footer>Made by jrjc {}.</footer>
</body>
</html>
)",
      title, style_sheet(), verdict_block(subject.summary),
      caption(run_facts(subject.record, subject.summary)), warning_list(subject.summary, false),
      sections.size() > 2 ? links : "", body, JRJC_VERSION);
}

}  // namespace

void check_replaceable(const std::filesystem::path& path) {
  if (!holds_data(path)) return;
  constexpr std::size_t head_size = 1024;
  std::string head;
  File::open(path).read(head_size, [&](std::string_view piece) { head += piece; });
  if (head.starts_with("<!DOCTYPE html>") && head.find(title) != std::string::npos) return;
  throw InputError(shown(path) +
                   ": this is not a page that jrjc wrote. Choose another name, or add --force to replace it");
}

void write_page(const RunRecord& record, const RunSummary& summary, Tallies tallies,
                const std::filesystem::path& destination) {
  write_whole_file(destination, page_html(make_subject(record, summary, tallies)));
}

}  // namespace jrjc::report
