#include "runtime/report/page.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <utility>

#include "jrjc/error.h"
#include "runtime/report/html.h"
#include "runtime/report/sections.h"
#include "runtime/summary/figures.h"
#include "support/file.h"
#include "support/write_whole_file.h"

namespace jrjc::report {
namespace {

constexpr std::size_t most_warnings = 50;
/// What tells a page of jrjc from any other, and what did in release 0.1.0.
constexpr std::string_view signature = R"(<meta name="generator" content="jrjc">)";
constexpr std::string_view first_signature = "<title>jrjc report</title>";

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
  if (count > most_warnings) items += fmt::format("<li>And {} more.</li>", count - most_warnings);
  return count == 0 ? "" : fmt::format("<ul>{}</ul>", items);
}

/// The manifest, or else the models, and the data.
std::string title_of(const Subject& subject) {
  const Provenance& provenance = subject.record.space.provenance;
  const auto file_name = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  std::vector<std::string> models;
  for (const ModelRecord& model : subject.record.space.models) models.push_back(model.name);
  if (models.empty()) models.push_back(subject.summary.models.front().name);
  const SpaceKind kind = subject.record.space.kind;
  const bool is_one_program =
      kind == SpaceKind::Subset || kind == SpaceKind::Count || subject.summary.is_grid;
  std::string title = is_one_program && provenance.sources.size() > 1 ? file_name(provenance.sources[1].name)
                                                                      : enumeration(models, 3);
  std::vector<std::string> files;
  std::ranges::transform(provenance.data_files, std::back_inserter(files), file_name);
  return files.empty() ? title : title + " on " + enumeration(files, 2);
}

/// The heading is the answer, or else the verdict's judgement of the run, which holds no name and so ends at
/// the first full stop.
std::string verdict_block(const Subject& subject, std::string_view day) {
  const RunSummary& summary = subject.summary;
  const std::string text = verdict(summary);
  const std::size_t end = text.find('.') + 1;
  std::string heading = text.substr(0, end);
  std::string rest = text.substr(std::min(end + 1, text.size()));
  const bool answers = summary.reliable() && summary.likelihood && !rest.empty();
  if (answers) rest = describe_priors(summary) + ' ' + std::exchange(heading, rest);
  return fmt::format("<header class=\"{}\"><p class=\"caption\">{}, {}</p><h1>{}</h1>{}{}</header>\n",
                     summary.reliable() ? "reliable" : "unreliable", escape(title_of(subject)), day,
                     escape(heading), rest.empty() ? "" : fmt::format("<p>{}</p>", escape(rest)),
                     warning_list(summary, true));
}

/// The answer comes first, and the diagnostics of the chains last.
std::vector<Section> sections_of(const Subject& subject, std::string_view day) {
  const RunSummary& summary = subject.summary;
  std::vector<Section> sections{sensitivity_section(subject), model_section(subject),
                                inclusion_section(subject)};
  if (subject.record.space.kind == SpaceKind::Subset || summary.is_grid) std::swap(sections[1], sections[2]);
  const auto add = [&](std::initializer_list<Section (*)(const Subject&)> makers) {
    for (const auto make : subject.tallies.empty() ? decltype(makers)() : makers)
      sections.push_back(make(subject));
  };
  add({density_section, effect_section, size_section, derived_section});
  sections.insert(
      sections.end(),
      {loo_section(subject), {"Notes", warning_list(summary, false)}, source_section(subject, day)});
  add({check_section, sampler_section, move_section, transition_section, model_trace_section, trace_section});
  std::erase_if(sections, [](const Section& section) { return section.body.empty(); });
  return sections;
}

/// In UTC.
std::string day_of(const std::filesystem::path& file) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(file, error);
  const std::chrono::year_month_day day(
      error ? std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now())
            : std::chrono::floor<std::chrono::days>(std::chrono::file_clock::to_sys(written)));
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()));
}

/// It has no script, and its policy forbids the browser to run or fetch anything.
std::string page_html(const Subject& subject, std::string_view day) {
  const std::vector<Section> sections = sections_of(subject, day);
  std::string links;
  std::string body;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    links += fmt::format(R"(<a href="#s{}">{}</a>)", i, escape(sections[i].title));
    body += fmt::format("<section id=\"s{}\"{}><h2>{}</h2>\n{}</section>\n", i,
                        sections[i].is_printed ? "" : " class=\"unprinted\"", escape(sections[i].title),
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
<title>{} (jrjc report)</title>
<style>{}</style>
</head>
<body>
{}<nav>{}</nav>
{}<footer>Made by jrjc {}.</footer>
</body>
</html>
)",
      signature, escape(title_of(subject)), style_sheet(), verdict_block(subject, day),
      sections.size() > 2 ? links : "", body, JRJC_VERSION);
}

}  // namespace

void check_replaceable(const std::filesystem::path& path) {
  if (!holds_data(path)) return;
  constexpr std::size_t head_size = 1024;
  std::string head;
  File::open(path).read(head_size, [&](std::string_view piece) { head += piece; });
  if (head.starts_with("<!DOCTYPE html>") &&
      (head.find(signature) != std::string::npos || head.find(first_signature) != std::string::npos))
    return;
  throw InputError(shown(path) +
                   ": this is not a page that jrjc wrote. Choose another name, or add --force to replace it");
}

void write_page(const RunRecord& record, const RunSummary& summary, Tallies tallies,
                const std::filesystem::path& destination, const std::filesystem::path& saved_draws) {
  RunSummary told = summary;
  if (!told.reference_was_chosen) set_reference(told, told.models.front().name);
  write_whole_file(destination, page_html(make_subject(record, told, tallies), day_of(saved_draws)));
}

}  // namespace jrjc::report
