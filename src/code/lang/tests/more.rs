use super::{found, imports};

fn defined(path: &str, text: &str) -> String {
    let all = crate::code::lang::definitions(path, text).into_iter();
    all.map(|found| format!("{} {}-{}", found.name, found.start, found.end))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn java() {
    let text = r#"import a.b.*; import static a.C.d;
        @RestController @RequestMapping("/api/") class A { int n = 1;
            @GetMapping({"/a", "b"})
            void get() { int local = System.getenv("PORT") + other.getenv("NO"); }
            @RequestMapping(path = "c", method = RequestMethod.PUT) void put() {}
            @PostMapping(produces = "x") void post() {} @GetMapping(PATH) void no() {} }
        @FeignClient interface B { @GetMapping("/no") void no(); }"#;
    assert_eq!(imports("A.java", text), "a.b.*, a.C.d");
    assert_eq!(
        found("A.java", text),
        "route:GET /api/a, route:GET /api/b, env:PORT, route:PUT /api/c, route:POST /api"
    );
    assert!(defined("A.java", text).starts_with("A 2-6, A.n 2-2, A.get 3-4, A.put 5-5"));
}

#[test]
fn csharp() {
    let text = r#"using A.B; using C = D.E;
        var app = builder.Build(); var api = app.MapGroup("api").WithTags("x");
        api.MapGet("/a", () => Environment.GetEnvironmentVariable("PORT")); unknown.MapGet("/no", f);
        [Route("[controller]")] class PetsController : Base { int n; int P { get; }
            [HttpGet("{id}")] void Get() {}
            [HttpPost(Name = "x")] void Add() {}
            [HttpPut] [Route("~/top")] void Put() {} }
        class HomeController : Controller { [HttpGet] void No() {} }"#;
    assert_eq!(imports("A.cs", text), "A.B, D.E");
    assert_eq!(
        found("A.cs", text),
        "route:GET /api/a, env:PORT, route:GET /Pets/{id}, route:POST /Pets, route:PUT /top"
    );
    let start =
        "PetsController 4-7, PetsController.n 4-4, PetsController.P 4-4, PetsController.Get 5-5";
    assert!(defined("A.cs", text).starts_with(start), "{}", defined("A.cs", text));
}

#[test]
fn c_and_its_successor() {
    let text = "#include <a.h>\n#include \"b.h\"\n#define MAX 3\nint f(void);
        static char *f(void) {\nint local; return getenv(\"HOME\"); }\ntypedef int (*g)(void);";
    assert_eq!((&*imports("a.c", text), &*found("a.c", text)), ("a.h, b.h", "env:HOME"));
    assert_eq!(defined("a.c", text), "MAX 3-3, f 5-6, g 7-7");
    let text = "namespace n {\ntemplate <class T>\nclass A { int& get(); };\nint& A<T>::put() {} }";
    assert_eq!(defined("a.h", text), "n.A 2-3, n.A.get 3-3, n.A.put 4-4");
}

#[test]
fn ruby() {
    let text = "require 'a'; require_relative 'b'\nmodule M::N\n  MAX = ENV['A']
        def self.ok?\n ENV['NO'] = ENV.fetch('B') \n end\nend";
    assert_eq!((&*imports("a.rb", text), &*found("a.rb", text)), ("a, ./b", "env:A, env:B"));
    assert_eq!(defined("a.rb", text), "M.N 2-7, M.N.MAX 3-3, M.N.ok? 4-6");
}

#[test]
fn rails() {
    let text = r#"Rails.application.routes.draw do
        root to: "a#b"
        namespace :api do
          resources :stories, only: %i[index show] do
            post "vote"
            get :search, on: :collection
            member { put "/hide" => "a#b" }
          end
        end
        resource :me, :only => :destroy
        match "m", via: [:get, :post]
        scope prefix do get "no" end
        concern :c do get "no" end
    end"#;
    assert_eq!(
        found("config/routes.rb", text).replace("route:", ""),
        "GET /, GET /api/stories, GET /api/stories/:id, POST /api/stories/:story_id/vote, \
        GET /api/stories/search, PUT /api/stories/:id/hide, DELETE /me, GET /m, POST /m"
    );
}

#[test]
fn php() {
    let text = r#"<?php use A\B as C; use D\{E, F}; require_once 'g.php';
        class H { const MAX = 1;
            function get() { $_ENV['NO'] = getenv("A") . $_ENV['B'] . env("x$y"); } }"#;
    assert_eq!(imports("a.php", text), r"A\B, D\E, D\F, g.php");
    assert_eq!(found("a.php", text), "env:A, env:B");
    assert_eq!(defined("a.php", text), "H 2-3, H.MAX 2-2, H.get 3-3");
}
