use xsarena_protocol::Prices;

use super::*;
use crate::{Problem, check};

#[tokio::test]
async fn the_sole_model_is_chosen_with_its_window_and_prices() {
    let pricing = json!({ "prompt": "0.5", "completion": "2" });
    for model in [
        json!({ "id": "m", "pricing": pricing, "context_length": 8192 }),
        json!({ "id": "m", "pricing": pricing, "max_model_len": 8192 }),
        json!({ "id": "m", "pricing": pricing, "meta": { "n_ctx": 8192 } }),
    ] {
        let server = Scripted::start([good()]).await;
        server.list(json!([model]));
        let offer = check(&server.config).await.unwrap();
        assert_eq!((offer.model.as_deref(), offer.window), (Some("m"), Some(8192)));
        assert_eq!(offer.prices, Some(Prices { input: 5e5, output: 2e6 }));
        assert_eq!(server.call().await.usage.cost_usd, Some(8.5));
        assert_eq!(server.bodies()[0]["model"], "m");
    }
}

#[tokio::test]
async fn a_list_that_fails_in_passing_leaves_the_model_its_window_and_prices() {
    let pricing = json!({ "prompt": "0.5", "completion": "2" });
    let server = Scripted::start([]).await;
    server.list(json!([{ "id": "m", "pricing": pricing, "context_length": 8192 }]));
    let backend = server.backend();
    let offer = backend.check().await.unwrap();
    assert_eq!(offer.window, Some(8192));
    for fault in [plain(429, ""), plain(502, ""), plain(200, r#"{"data": [{"id""#)] {
        let status = fault.status;
        server.script.lock().unwrap().models = Some(fault);
        assert_eq!(backend.discover().unwrap().await, Ok(()), "{status}");
        assert_eq!(backend.offer(), offer, "{status}");
    }
}

#[tokio::test]
async fn a_missing_or_unknown_model_lists_those_that_exist() {
    let unknown = error(404, json!("model 'qwn' not found"));
    let mut server = Scripted::start([unknown.clone(), unknown]).await;
    server.list(json!([{ "id": "llama:latest" }, { "id": "qwen" }]));
    let unchosen = check(&server.config).await.unwrap_err();
    assert_eq!(unchosen.problem, Problem::Model);
    assert!(unchosen.hint.ends_with("llama:latest, qwen"), "{unchosen:?}");

    server.config.model = Some("llama".into());
    assert_eq!(check(&server.config).await.unwrap().models, ["llama", "llama:latest", "qwen"]);

    server.config.model = Some("qwn".into());
    let backend = server.backend();
    assert!(backend.check().await.unwrap_err().hint.ends_with("qwen, llama:latest"));
    let failure = run(&backend, &task("a", "Write.")).await.outcome.unwrap_err();
    assert!(
        matches!(&failure, Failure::GiveUp { message } if message.ends_with("qwen, llama:latest"))
    );
}

#[tokio::test]
async fn a_name_that_is_served_but_not_listed_is_offered() {
    let mut server = Scripted::start([error(400, json!("'messages' is too short")), good()]).await;
    server.list(json!([{ "id": "gpt-4o" }, { "id": "o3", "context_length": 9000 }]));
    server.config.model = Some("my-deployment".into());
    assert!(check(&server.config).await.unwrap().models.contains(&"my-deployment".into()));
    assert!(server.call().await.outcome.is_ok());
    assert_eq!(server.bodies()[0]["messages"], json!([]), "the check could not be charged for");

    server.config.model = Some("o3@preset/books".into());
    assert_eq!(check(&server.config).await.unwrap().window, Some(9000));
}

#[tokio::test]
async fn a_key_that_the_list_rejects_is_bad_only_if_calls_reject_it_too() {
    let server = Scripted::start([plain(401, KEY), error(400, json!("no messages"))]).await;
    assert_eq!(check(&server.config).await.unwrap().model, None);
    server.script.lock().unwrap().models = Some(plain(401, KEY));
    assert_eq!(check(&server.config).await.unwrap_err().problem, Problem::Key);

    let backend = server.backend();
    for _ in 0..3 {
        assert_eq!(backend.discover().unwrap().await, Ok(()));
    }
    assert_eq!(server.bodies().len(), 2, "a good key is tried once");
}

#[tokio::test]
async fn a_tariff_has_what_the_list_says_of_the_cache_of_batches_and_of_thinking() {
    let mut server = Scripted::start([]).await;
    let pricing = json!({
        "prompt": "4", "completion": "8", "input_cache_read": "1", "input_cache_write": "6",
    });
    server.list(json!([
        { "id": "a/m", "pricing": pricing, "reasoning": { "mandatory": true, "default_effort": "high" } },
        { "id": "a/m:batch", "pricing": { "prompt": "3", "completion": "6" } },
    ]));
    (server.config.kind, server.config.model) = (BackendKind::Openrouter, Some("a/m".into()));
    let setup = BackendSetup::from(server.config.clone());
    assert_eq!((setup.known_tariff().rates, setup.known_tariff().least_cached), (None, None));

    let tariff = setup.tariff().await;
    let rates = tariff.rates.unwrap();
    assert_eq!([rates.cache_read, rates.cache_write, rates.long_cache_write], [1e6, 6e6, 8e6]);
    assert_eq!((tariff.flex_share, tariff.batch_share), (None, Some(0.75)));
    assert_eq!((tariff.least_cached, tariff.thinking_room), (Some(1024), 16_384));
}

#[tokio::test]
async fn an_unreachable_server_is_named_without_its_password() {
    // Bound but not listening, so the port is ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = socket.local_addr().unwrap();
    let base_url = Some(format!("http://me:secret@{address}/v1"));
    let config = BackendConfig { base_url, ..BackendConfig::new("test", BackendKind::Openai) };
    let message = check(&config).await.unwrap_err().message;
    assert!(message.starts_with(&format!("cannot reach http://{address}: ")), "{message}");
    let result = run(&remote(config.into()), &task("a", "Write.")).await;
    assert_eq!(result.outcome, Err(Failure::Unreachable { message }));
}

#[tokio::test]
async fn limits_belong_to_an_address_and_key_not_to_a_name() {
    let config = Scripted::start([]).await.config;
    let renamed = BackendConfig { name: "other".into(), ..config.clone() };
    let rekeyed = BackendConfig { api_key: Some(ApiKey::new("other")), ..config.clone() };
    assert_eq!(config.offer().account, renamed.offer().account);
    assert_ne!(config.offer().account, rekeyed.offer().account);
}

#[tokio::test]
async fn openrouters_key_is_checked_although_its_list_is_public() {
    let mut server = Scripted::start([]).await;
    server.list(json!([{ "id": "m" }]));
    server.config.kind = BackendKind::Openrouter;
    assert_eq!(check(&server.config).await.unwrap_err().problem, Problem::Key);
}
