//! Channels and promises.

mod common;

use common::{Trace, rig};
use godot_coroutines_core::{Channel, Overflow, Promise, SendError, wait};

fn drain(channel: &Channel<u32>, t: &Trace) -> impl Future<Output = ()> + use<> {
    co!([channel, t]
        while let Some(value) = channel.receive().await {
            t.log(value);
        }
        t.log("closed");
    )
}

#[test]
fn senders_wait_for_room_in_their_order_and_a_stopped_one_has_sent_nothing() {
    let ((rig, t), channel) = (rig(), Channel::new(1));
    let senders = [1, 2, 3, 4].map(|value| rig.start(channel.send(value)));
    assert_eq!(senders[1].info().waiting_on, "a channel to send to");
    rig.start(drain(&channel, &t));
    assert_eq!(channel.try_send(9), Err(SendError::Full(9)));
    senders[1].stop();
    rig.run(1);
    assert_eq!(t.take(), "1@0 3@1 4@1");
}

#[test]
fn closing_refuses_senders_and_lets_receivers_drain_it() {
    let ((rig, t), channel) = (rig(), Channel::new(1));
    let [_, blocked] = [1, 2].map(|value| rig.start(channel.send(value)));
    channel.close();
    assert_eq!(channel.try_send(3), Err(SendError::Closed(3)));
    rig.start(drain(&channel, &t));
    rig.run(1);
    assert_eq!(blocked.result(), Some(Err(SendError::Closed(2))));
    assert_eq!(t.take(), "1@0 closed@0");
}

#[test]
fn an_overflow_drops_one_end_and_counts() {
    for (overflow, left) in [
        (Overflow::DropOldest, "3@0 4@0"),
        (Overflow::DropNewest, "1@0 2@0"),
    ] {
        let ((rig, t), channel) = (rig(), Channel::new(2));
        channel.set_overflow(overflow);
        assert!((1..=4).all(|value| rig.start(channel.send(value)).is_done()));
        rig.start(drain(&channel, &t));
        assert_eq!((t.take().as_str(), channel.dropped()), (left, 2));
    }
}

#[test]
fn without_capacity_a_send_waits_for_a_receiver() {
    let ((rig, _), channel) = (rig(), Channel::new(0));
    let sender = rig.start(channel.send(1));
    rig.run(2);
    assert!(!sender.is_done() && channel.is_empty());
    let receiver = rig.start(channel.receive());
    rig.run(1);
    assert_eq!(
        (sender.result(), receiver.result()),
        (Some(Ok(())), Some(Some(1)))
    );
}

#[test]
fn the_loser_of_a_tie_keeps_its_value() {
    let (rig, _) = rig();
    let channels = [Channel::new(1), Channel::new(1)];
    let race = rig.start(wait::any(channels.each_ref().map(Channel::receive)));
    channels.iter().for_each(|it| it.try_send(7).unwrap());
    rig.run(1);
    assert_eq!(race.result(), Some((0, Some(7))));
    assert_eq!(channels.map(|it| it.len()), [0, 1]);
}

#[test]
fn revoked_waits_leave_the_channel_as_it_was() {
    let ((rig, t), channel) = (rig(), Channel::new(2));
    channel.set_overflow(Overflow::DropOldest);
    [1, 2]
        .into_iter()
        .for_each(|it| channel.try_send(it).unwrap());
    rig.start(co!([channel]
        channel.send_revocably(3).await.unwrap().revoke();
        let taken = [channel.receive_revocably().await, channel.receive_revocably().await];
        for (value, received) in taken.into_iter().flatten() {
            received.revoke(value);
        }
    ));
    rig.start(drain(&channel, &t));
    assert_eq!((t.take().as_str(), channel.dropped()), ("1@0 2@0", 0));
}

#[test]
fn waiters_take_no_steps() {
    let ((rig, _), channel) = (rig(), Channel::new(1));
    (0..100).for_each(|_| _ = rig.start(channel.receive()));
    let before = rig.total_steps();
    rig.run(5);
    channel.try_send(1).unwrap();
    rig.run(5);
    assert_eq!(rig.total_steps() - before, 1);
}

#[test]
fn another_thread_may_send_close_and_settle() {
    let ((rig, t), channel, promise) = (rig(), Channel::new(4), Promise::new());
    rig.start(drain(&channel, &t));
    let waiter = rig.start(promise.wait());
    let work = move || {
        channel.try_send(1).unwrap();
        channel.close();
        promise.resolve(2)
    };
    assert!(std::thread::spawn(work).join().unwrap());
    rig.run(1);
    assert_eq!(t.take(), "1@1 closed@1");
    assert_eq!(waiter.result(), Some(Ok(2)));
}

#[test]
fn early_paused_and_late_waiters_get_a_promises_one_outcome() {
    let ((rig, _), promise) = (rig(), Promise::new());
    let [early, paused] = [(); 2].map(|()| rig.start(promise.wait()));
    paused.pause();
    assert!(!promise.is_settled() && promise.reject("no") && !promise.resolve(1));
    rig.run(1);
    assert!(early.is_done() && !paused.is_done());
    paused.resume();
    rig.run(1);
    for waiter in [early, paused, rig.start(promise.wait())] {
        assert_eq!(waiter.result(), Some(Err("no".to_owned())));
    }
}

#[test]
fn a_promise_that_is_dropped_unsettled_rejects() {
    let ((rig, _), promise) = (rig(), Promise::<u32>::new());
    let waiter = rig.start(promise.wait());
    drop(promise);
    rig.run(1);
    assert!(waiter.result().unwrap().unwrap_err().contains("dropped"));
}
